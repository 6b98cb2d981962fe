#include "core/io/pickle_builder.h"

#include <cstring>

namespace ringfire {
namespace {

constexpr std::size_t kLongestShortContainer = 16384;

std::size_t hashOfItems(std::span<const PickleValue> items)
{
    return absl::Hash<absl::string_view>()({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

} // namespace

PickleValue PickleBuilder::string(std::string_view text)
{
    // PyTorch writes "N/A" anew for every event.
    if (m_lastString.isMissing() || m_pickle.text(m_lastString) != text) {
        limits::kPickleObjects.check(m_pickle.m_strings.size());
        m_lastString = {PickleValue::Type::String, toIndex(m_pickle.m_strings.intern(text))};
    }
    return m_lastString;
}

void PickleBuilder::fill(PickleValue target, std::span<const PickleValue> items, std::uint64_t bytesRead)
{
    if (items.empty())
        return;
    Pickle::Container& container = m_pickle.m_containers[target.index()];
    const bool canShare = target.isList() && container.size == 0 && !container.isLong && !container.isNested
        && items.size() <= kLongestShortContainer;
    const std::size_t hash = canShare ? hashOfItems(items) : 0;
    if (const auto same = canShare ? m_lists.find(hash) : m_lists.end(); same != m_lists.end()) {
        if (same->second.size == items.size()
            && std::memcmp(&m_pickle.m_items[same->second.at], items.data(), items.size_bytes()) == 0) {
            container = same->second;
            return;
        }
    }

    nest(container, items);
    // A pickler finishes a container before it puts it in another, unless it is among its own contents.
    if (container.isNested)
        throw Error("a list or dict contains itself, which none in a snapshot does");
    limits::kNesting.check(container.depth);
    limits::kPickleExpansion.check(
        static_cast<std::size_t>(std::min(container.expanded / static_cast<float>(bytesRead), 1e9F)));
    limits::kPickleItems.check(m_itemCount += items.size());
    store(target, items);
    if (canShare)
        m_lists.emplace(hash, container);
}

void PickleBuilder::nest(Pickle::Container& parent, std::span<const PickleValue> items)
{
    auto expanded = static_cast<float>(items.size());
    for (const PickleValue item : items) {
        if (!item.isList() && !item.isDict())
            continue;
        Pickle::Container& child = m_pickle.m_containers[item.index()];
        child.isNested = 1;
        expanded += child.expanded;
        if (child.depth >= parent.depth && &child != &parent)
            parent.depth = child.depth + 1;
    }
    parent.expanded += expanded;
}

void PickleBuilder::store(PickleValue target, std::span<const PickleValue> items)
{
    Pickle::Container& container = m_pickle.m_containers[target.index()];
    if (!container.isLong && container.size == 0 && items.size() <= kLongestShortContainer) {
        container.at = static_cast<std::uint32_t>(m_pickle.m_items.size());
        container.size = static_cast<std::uint16_t>(items.size());
        m_pickle.m_items.append(items);
        return;
    }
    if (!container.isLong) {
        const std::span<const PickleValue> earlier = m_pickle.contents(target);
        m_pickle.m_longItems.emplace_back(earlier.begin(), earlier.end());
        container.at = static_cast<std::uint32_t>(m_pickle.m_longItems.size() - 1);
        container.isLong = 1;
    }
    std::vector<PickleValue>& all = m_pickle.m_longItems[container.at];
    all.insert(all.end(), items.begin(), items.end());
}

Pickle PickleBuilder::finish(PickleValue root, std::uint64_t bytes)
{
    m_pickle.m_root = root;
    m_pickle.m_bytes = bytes;
    return std::move(m_pickle);
}

} // namespace ringfire
