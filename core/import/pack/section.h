#pragma once

#include "core/base/progress.h"

#include <map>
#include <memory>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

namespace ringfire {

/// A pack that is not as it was written. The text gives only the cause.
class PackDamage : public Error {
public:
    using Error::Error;
};

/// Throws a PackDamage unless something holds.
void expectOfPack(bool holds, std::string_view what);

namespace pack {

/// A column is cut into pieces of so many values, which are compressed one by one.
constexpr std::size_t kPieceValues = std::size_t{1} << 18;

/// By the name of its column, each piece in turn.
using Pieces = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Values that lie side by side in memory.
struct Run {
    void* values = nullptr;
    std::size_t count = 0;
};

/// How the values of some type become integers, and come back.
struct ValueType {
    std::size_t size = 0;
    void (*widen)(const void* values, std::span<std::int64_t> integers) = nullptr; ///< null for the bytes of text
    /// False if the type has no such value, or an integer is not below `bound`.
    bool (*narrow)(std::span<const std::int64_t> integers, std::uint64_t bound, void* values) = nullptr;
    std::uint64_t bound = UINT64_MAX;
};

/// Named columns that are stored and read together. The same calls serve for both, so that the two cannot disagree.
class Section {
public:
    /// For writing.
    Section(unsigned threads, const Progress& progress);
    /// For reading.
    Section(Pieces pieces, unsigned threads, const Progress& progress);

    [[nodiscard]] bool isReading() const { return m_isReading; }
    /// Stores the runs end to end as a column, or fills them from it. A column without values is not stored.
    void transfer(const std::string& column, std::span<const Run> runs, const ValueType& type);
    /// Throws a PackDamage if no column could have so many rows, before memory is taken for them.
    void checkRows(std::uint64_t rows) const;
    [[nodiscard]] Pieces takePieces() { return std::move(m_pieces); }

    /// From now on, an id of this type must be below `count`.
    template <typename Id>
    void setIdCount(std::size_t count)
    {
        m_idCounts[typeid(Id)] = count;
    }
    template <typename Id>
    [[nodiscard]] std::size_t idCount() const
    {
        const auto known = m_idCounts.find(typeid(Id));
        return known == m_idCounts.end() ? 0 : known->second;
    }

    /// What the file that the rows came from is called now.
    std::shared_ptr<const std::string> fileName;

private:
    Pieces m_pieces;
    bool m_isReading = false;
    std::uint64_t m_mostRows = 0;
    unsigned m_threads = 1;
    const Progress& m_progress;
    std::map<std::type_index, std::size_t> m_idCounts;
};

} // namespace pack
} // namespace ringfire
