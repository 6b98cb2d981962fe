#include "core/model/frames.h"

#include <algorithm>

namespace ringfire {

std::optional<FrameKind> kindNamed(std::string_view name)
{
    const auto* found = std::find(kKindNames.begin() + 1, kKindNames.end(), name);
    return found == kKindNames.end() ? std::nullopt : std::optional(toId<FrameKind>(found - kKindNames.begin()));
}

FrameTable::FrameTable()
{
    m_rows.push_back({m_names.intern("All"), m_files.intern(""), FrameKind::None, 0});
}

bool FrameTable::hasAny(FrameKind kind) const
{
    return std::ranges::find(m_rows, kind, &Row::kind) != m_rows.end();
}

FrameId FrameTable::intern(const Frame& frame)
{
    const Row row{m_names.intern(frame.name), m_files.intern(frame.file), frame.kind, frame.line};
    const auto [entry, added] = m_ids.try_emplace({row.name, row.file, row.kind}, toId<FrameId>(m_rows.size()));
    if (added)
        m_rows.push_back(row);
    else if (m_rows[toIndex(entry->second)].line != frame.line)
        m_rows[toIndex(entry->second)].line = 0;
    return entry->second;
}

} // namespace ringfire
