#include "core/sql/row_order.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ringfire {
namespace {

/// Numbers from 0 up that rise in the wanted order.
std::vector<std::uint64_t> ordinalsOf(const SqlReader& column, bool descending, std::span<const std::uint32_t> rows,
                                      const Progress& progress)
{
    std::vector<std::uint64_t> ordinals(rows.size());
    SqlKey least = INT64_MAX;
    SqlKey most = kSqlNull;
    for (std::size_t place = 0; place < rows.size(); ++place) {
        progress.throwIfCancelled(place);
        const SqlKey key = column.keyAt(rows[place]);
        ordinals[place] = static_cast<std::uint64_t>(key);
        least = key == kSqlNull ? least : std::min(least, key);
        most = std::max(most, key);
    }
    const auto ordinalOf = [least](std::uint64_t key) {
        return static_cast<SqlKey>(key) == kSqlNull ? 0 : key - static_cast<std::uint64_t>(least) + 1;
    };
    const std::uint64_t highest = ordinalOf(static_cast<std::uint64_t>(most));
    for (std::uint64_t& key : ordinals)
        key = descending ? highest - ordinalOf(key) : ordinalOf(key);
    return ordinals;
}

} // namespace

void sortRowsBy(const SqlReader& column, bool descending, const Progress& progress, std::vector<std::uint32_t>& rows)
{
    constexpr int kDigitBits = 13;
    constexpr std::size_t kDigits = std::size_t{1} << kDigitBits;
    std::vector<std::uint64_t> ordinals = ordinalsOf(column, descending, rows, progress);
    if (std::ranges::is_sorted(ordinals))
        return;
    const auto bits = static_cast<int>(std::bit_width(std::ranges::max(ordinals)));
    std::vector<std::uint32_t> movedRows(rows.size());
    std::vector<std::uint64_t> movedOrdinals(bits > kDigitBits ? rows.size() : 0);
    for (int shift = 0; shift < bits; shift += kDigitBits) {
        progress.throwIfCancelled();
        const bool isLastDigit = shift + kDigitBits >= bits;
        std::vector<std::uint32_t> places(kDigits);
        for (const std::uint64_t ordinal : ordinals)
            ++places[(ordinal >> shift) % kDigits];
        std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint32_t{0});
        for (std::size_t from = 0; from < rows.size(); ++from) {
            const std::uint32_t to = places[(ordinals[from] >> shift) % kDigits]++;
            movedRows[to] = rows[from];
            if (!isLastDigit)
                movedOrdinals[to] = ordinals[from];
        }
        rows.swap(movedRows);
        ordinals.swap(movedOrdinals);
    }
}

} // namespace ringfire
