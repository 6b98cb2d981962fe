#pragma once

#include "core/table/table.h"

#include <span>

namespace ringfire {

// The parts of TableOf that need no template.
Column& appendColumn(Table& table, std::string_view key, std::string_view title, Quantity quantity, ByRow<Cell> read);
ByRow<Cell> cellReader(std::shared_ptr<const void> rows, Cell (*read)(const void* rows, std::size_t row));

/// Builds a Table over rows of one type. Each `read` is a member of the row, or a function of it.
///
///     TableOf<DomainTotal> table("domains", scene->totals->domains, scene);
///     table.add("domain", "Domain", Quantity::Text, &DomainTotal::name).swatch(&DomainTotal::name);
template <typename Row>
class TableOf : public Table {
public:
    /// The options of the column that was just added, as Column describes them.
    struct Options {
        const TableOf& table;
        Column& column;

        Options words(auto read) { return set(column.words, table.byRow(std::move(read))); }
        Options unknown(std::string text) { return set(column.unknown, std::move(text)); }
        Options longest(std::size_t characters) { return set(column.longest, characters); }
        Options help(std::string text) { return set(column.help, std::move(text)); }
        Options tip(auto read) { return set(column.tip, table.byRow(std::move(read))); }
        Options bar(auto read) { return set(column.bar, table.byRow(std::move(read))); }
        Options swatch(auto read) { return set(column.swatch, table.byRow(std::move(read))); }
        Options stress(auto read) { return set(column.stress, table.byRow(std::move(read))); }
        Options evidence(auto read) { return set(column.evidence, table.byRow(std::move(read))); }

    private:
        Options set(auto& option, auto value)
        {
            option = std::move(value);
            return *this;
        }
    };

    /// Reads the rows where they are. `owner` keeps them alive, and all else that the columns refer to.
    TableOf(std::string_view name, std::span<const Row> rows, std::shared_ptr<const void> owner)
        : Table{.key = std::string(name), .rowCount = rows.size()}
        , m_rows(std::move(owner), rows.data())
    {
    }
    /// Takes the rows.
    TableOf(std::string_view name, std::vector<Row>&& rows, std::shared_ptr<const void> owner = {})
        : Table{.key = std::string(name), .rowCount = rows.size()}
    {
        const auto kept = std::make_shared<const Kept>(Kept{std::move(rows), std::move(owner)});
        m_rows = {kept, kept->rows.data()};
    }

    /// A function of a row, as one of its number.
    [[nodiscard]] auto byRow(auto read) const
    {
        return [rows = m_rows, read = std::move(read)](std::size_t row) { return std::invoke(read, rows.get()[row]); };
    }

    Options add(std::string_view name, std::string_view title, Quantity quantity, auto read)
    {
        return {*this, appendColumn(*this, name, title, quantity, cellsOf(std::move(read)))};
    }
    /// For programs alone.
    void addData(std::string_view name, auto read) { add(name, {}, Quantity::Text, std::move(read)); }
    /// For people alone.
    Options addShown(std::string_view title, Quantity quantity, auto read)
    {
        return add({}, title, quantity, std::move(read));
    }
    /// For people alone: a percentage, with a bar.
    Options addShare(std::string_view title, auto part, Weight whole)
    {
        const auto share = [=](const Row& row) { return shareOf(std::invoke(part, row), whole); };
        const auto percentage = [=](const Row& row) { return formatShare(std::invoke(part, row), whole); };
        return addShown(title, Quantity::Number, share).words(percentage).bar(share);
    }

private:
    /// A lambda without captures needs no std::function of its own, which is slow to compile.
    template <typename Read>
    [[nodiscard]] ByRow<Cell> cellsOf(Read read) const
    {
        if constexpr (std::is_empty_v<Read> && std::is_default_constructible_v<Read>)
            return cellReader(m_rows, [](const void* rows, std::size_t row) -> Cell {
                return Read()(static_cast<const Row*>(rows)[row]);
            });
        else
            return byRow(std::move(read));
    }

    struct Kept {
        std::vector<Row> rows;
        std::shared_ptr<const void> owner;
    };

    std::shared_ptr<const Row> m_rows; ///< points at the first
};

} // namespace ringfire
