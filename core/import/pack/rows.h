#pragma once

#include "core/import/pack/section.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <set>
#include <utility>

// Takes nested structs apart into columns, and puts them together again. A struct has an overload of describe() that
// names its fields, and those names are the format.

namespace ringfire::pack {

/// Some objects of one type, whose columns have names that start alike.
template <typename Row>
struct Rows {
    Section& section;
    std::string name;
    std::vector<Row*> rows;

    [[nodiscard]] bool isReading() const { return section.isReading(); }

    /// No rows yet, under a longer name.
    template <typename Part>
    [[nodiscard]] Rows<Part> nested(std::string_view part) const
    {
        return {section, name.empty() || part.empty() ? name + std::string(part) : name + '.' + std::string(part), {}};
    }
};

template <typename Row>
void transfer(const Rows<Row>& rows);

/// Transfers one object.
template <typename Row>
void transfer(Section& section, std::string name, Row& row)
{
    transfer(Rows<Row>{section, std::move(name), {&row}});
}

/// How many values an enum of one byte has. They are stored by number.
template <typename Enum>
inline constexpr std::size_t kValueCount = 0;

template <typename Value>
ValueType valueTypeOf([[maybe_unused]] const Section& section)
{
    using Bits =
        typename std::conditional_t<std::is_enum_v<Value>, std::underlying_type<Value>,
                                    std::conditional<std::is_same_v<Value, float>, std::uint32_t, Value>>::type;
    ValueType type{sizeof(Value)};
    type.widen = [](const void* values, std::span<std::int64_t> integers) {
        for (std::size_t i = 0; i < integers.size(); ++i)
            integers[i] = static_cast<std::int64_t>(std::bit_cast<Bits>(static_cast<const Value*>(values)[i]));
    };
    type.narrow = [](std::span<const std::int64_t> integers, std::uint64_t bound, void* values) {
        bool allFit = true;
        for (std::size_t i = 0; i < integers.size(); ++i) {
            const auto bits = static_cast<Bits>(integers[i]);
            allFit &= static_cast<std::int64_t>(bits) == integers[i];
            allFit &= !std::is_enum_v<Value> || static_cast<std::uint64_t>(bits) < bound;
            static_cast<Value*>(values)[i] = std::bit_cast<Value>(bits);
        }
        return allFit;
    };
    if constexpr (std::is_enum_v<Value> && sizeof(Value) == 1) {
        static_assert(kValueCount<Value> > 0);
        type.bound = kValueCount<Value>;
    } else if constexpr (std::is_enum_v<Value>) {
        type.bound = section.idCount<Value>();
    }
    return type;
}

/// Transfers rows in the form of another type.
template <typename Stored, typename Row>
void transferAs(const Rows<Row>& rows, std::string_view name, auto save, auto load)
{
    const auto stored = std::make_unique<Stored[]>(rows.rows.size());
    Rows<Stored> storedRows = rows.template nested<Stored>(name);
    storedRows.rows.reserve(rows.rows.size());
    for (std::size_t i = 0; i < rows.rows.size(); ++i) {
        if (!rows.isReading())
            stored[i] = save(*rows.rows[i]);
        storedRows.rows.push_back(&stored[i]);
    }
    transfer(storedRows);
    for (std::size_t i = 0; rows.isReading() && i < rows.rows.size(); ++i)
        load(std::move(stored[i]), *rows.rows[i]);
}

template <typename List>
void transferSizes(const Rows<List>& lists)
{
    std::uint64_t total = 0;
    const auto resize = [&](std::uint64_t size, List& list) {
        lists.section.checkRows(size);
        lists.section.checkRows(total += size);
        list.resize(size);
    };
    transferAs<std::uint64_t>(lists, "count", [](const List& list) { return list.size(); }, resize);
}

/// The items of vectors, arrays or strings, end to end.
template <typename List>
void transferItems(const Rows<List>& lists)
{
    using Item = typename List::value_type;
    Rows<Item> items = lists.template nested<Item>("item");
    if constexpr (std::is_scalar_v<Item>) {
        std::vector<Run> runs;
        runs.reserve(lists.rows.size());
        for (List* list : lists.rows)
            runs.push_back({list->data(), list->size()});
        if constexpr (std::is_same_v<Item, char>)
            lists.section.transfer(items.name, runs, ValueType{1});
        else
            lists.section.transfer(items.name, runs, valueTypeOf<Item>(lists.section));
    } else {
        for (List* list : lists.rows) {
            for (Item& item : *list)
                items.rows.push_back(&item);
        }
        transfer(items);
    }
}

template <typename Item>
void describe(const Rows<std::vector<Item>>& lists)
{
    transferSizes(lists);
    transferItems(lists);
}

inline void describe(const Rows<std::string>& texts)
{
    transferSizes(texts);
    transferItems(texts);
}

template <typename Item, std::size_t Size>
void describe(const Rows<std::array<Item, Size>>& lists)
{
    transferItems(lists);
}

template <typename Value>
void describe(const Rows<std::optional<Value>>& optionals)
{
    const auto load = [](bool isKnown, std::optional<Value>& optional) {
        optional.reset();
        if (isKnown)
            optional.emplace();
    };
    transferAs<bool>(
        optionals, "known", [](const std::optional<Value>& optional) { return optional.has_value(); }, load);
    Rows<Value> values = optionals.template nested<Value>("value");
    for (std::optional<Value>* optional : optionals.rows) {
        if (*optional)
            values.rows.push_back(&**optional);
    }
    transfer(values);
}

template <typename Owner, typename Value>
struct Field {
    std::string_view name;
    Value Owner::* member;

    template <typename Row>
    void transferIn(const Rows<Row>& owners) const
    {
        Rows<Value> values = owners.template nested<Value>(name);
        values.rows.reserve(owners.rows.size());
        for (Row* owner : owners.rows)
            values.rows.push_back(&(owner->*member));
        transfer(values);
    }
};

template <typename Owner, typename Value>
Field<Owner, Value> field(std::string_view name, Value Owner::* member)
{
    return {name, member};
}

/// Stands among the fields for those of a base class.
template <typename Base>
struct BaseFields {
    template <typename Row>
    void transferIn(const Rows<Row>& owners) const
    {
        transfer(Rows<Base>{owners.section, owners.name, {owners.rows.begin(), owners.rows.end()}});
    }
};

/// Stands for a field that is transferred in another way, or not at all.
struct OtherField {
    void transferIn(const auto&) const {}
};

OtherField apart(auto)
{
    return {};
}

/// Converts to any field, so that those of a struct can be counted.
template <typename>
struct AnyValue {
    template <typename Value>
    operator Value() const;
};

template <typename Row, typename... Fields>
void transferFields(const Rows<Row>& rows, const Fields&... fields)
{
    static_assert(
        !requires { Row{AnyValue<Fields>()..., AnyValue<void>()}; },
        "name the new field, and raise kPackVersion if it is stored");
    if (!rows.rows.empty())
        (fields.transferIn(rows), ...);
}

template <typename First, typename Second>
void describe(const Rows<std::pair<First, Second>>& pairs)
{
    using Pair = std::pair<First, Second>;
    field("first", &Pair::first).transferIn(pairs);
    field("second", &Pair::second).transferIn(pairs);
}

/// Sets and maps are stored as lists.
template <typename Item, typename Container>
void transferAsList(const Rows<Container>& containers)
{
    const auto save = [](const Container& container) { return std::vector<Item>(container.begin(), container.end()); };
    const auto load = [](const std::vector<Item>& items, Container& container) {
        container.insert(items.begin(), items.end());
    };
    transferAs<std::vector<Item>>(containers, "", save, load);
}

template <typename Item, typename Order>
void describe(const Rows<std::set<Item, Order>>& sets)
{
    transferAsList<Item>(sets);
}

template <typename Map>
    requires requires { typename Map::mapped_type; }
void describe(const Rows<Map>& maps)
{
    transferAsList<std::pair<typename Map::key_type, typename Map::mapped_type>>(maps);
}

template <typename Row>
void transfer(const Rows<Row>& rows)
{
    if constexpr (std::is_scalar_v<Row>) {
        std::vector<Run> runs;
        runs.reserve(rows.rows.size());
        for (Row* row : rows.rows)
            runs.push_back({row, 1});
        rows.section.transfer(rows.name, runs, valueTypeOf<Row>(rows.section));
    } else {
        describe(rows);
    }
}

} // namespace ringfire::pack
