#pragma once

#include "core/base/string_pool.h"

#include <array>
#include <optional>
#include <tuple>
#include <vector>

namespace ringfire {

enum class FrameKind : std::uint8_t {
    None,
    Python,
    Native,
    Op,
    ForwardOp,
    Annotation,
    Runtime,
    Kernel,
    Memcpy,
    Memset
};

/// As rule files and written stacks spell them, by FrameKind.
constexpr std::array<std::string_view, 10> kKindNames{"",           "python",  "native", "op",     "forward-op",
                                                      "annotation", "runtime", "kernel", "memcpy", "memset"};

constexpr std::string_view kindName(FrameKind kind)
{
    return kKindNames[toIndex(kind)];
}
std::optional<FrameKind> kindNamed(std::string_view name);

constexpr bool isOperator(FrameKind kind)
{
    return kind == FrameKind::Op || kind == FrameKind::ForwardOp;
}

constexpr bool isGpuWork(FrameKind kind)
{
    return kind == FrameKind::Kernel || kind == FrameKind::Memcpy || kind == FrameKind::Memset;
}

/// A frame spelled out. The strings belong to someone else.
struct Frame {
    std::string_view name;
    std::string_view file;
    FrameKind kind = FrameKind::None;
    std::uint32_t line = 0; ///< 0 if unknown
};

/// The frame of every tree's root. No rule matches it.
constexpr FrameId kRootFrame{0};

/// Holds each distinct (name, file, kind) once, so that one function is one frame. The line is a detail,
/// kept only while every sighting agrees on it.
class FrameTable {
public:
    struct Row {
        StringId name;
        StringId file;
        FrameKind kind;
        std::uint32_t line;
    };

    FrameTable();
    FrameId intern(const Frame& frame);

    [[nodiscard]] Frame operator[](FrameId id) const
    {
        const Row& row = m_rows[toIndex(id)];
        return {m_names[row.name], m_files[row.file], row.kind, row.line};
    }
    [[nodiscard]] std::size_t size() const { return m_rows.size(); }
    [[nodiscard]] bool hasAny(FrameKind kind) const;
    [[nodiscard]] const std::vector<Row>& rows() const { return m_rows; }
    [[nodiscard]] const StringPool& names() const { return m_names; }
    [[nodiscard]] const StringPool& files() const { return m_files; }

    /// The frames added from now on only arrange a graph. No rule matches them, so no stack changes domain.
    void beginSyntheticFrames() { m_firstSynthetic = size(); }
    [[nodiscard]] bool isSynthetic(FrameId id) const { return toIndex(id) >= m_firstSynthetic; }

private:
    StringPool m_names;
    StringPool m_files;
    std::vector<Row> m_rows;
    std::size_t m_firstSynthetic = SIZE_MAX;
    absl::flat_hash_map<std::tuple<StringId, StringId, FrameKind>, FrameId> m_ids;
};

} // namespace ringfire
