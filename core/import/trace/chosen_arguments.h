#pragma once

#include "core/import/trace/trace_fields.h"
#include "core/model/event_args.h"

#include <map>

namespace ringfire {

/// What events share beyond their frame. There is one for each distinct combination, so it costs an event four bytes.
struct RawDetails {
    std::uint32_t callStack = 0; ///< index into RawTrace::callStacks; 0 is the empty stack
    EventArgs args;
    /// In RawTrace::text: the kernel that a launch names, a kernel's annotation, or the whole name of an engine's
    /// marker.
    StringId remark = kNoText;
};

/// A value that makes no sense is unknown.
EventArgs readChosenArguments(const ChosenFields& fields, TextTable& text);

/// Fills a rank's pool in the order in which its tracks ask, so that no id depends on which thread parsed what.
class ArgsPoolBuilder {
public:
    /// `text` holds the strings of `details`.
    ArgsPoolBuilder(const std::vector<RawDetails>& details, const TextTable& text, ArgsPool& pool);

    ArgsId idOf(std::uint32_t details);

private:
    const std::vector<RawDetails>& m_details;
    const TextTable& m_text;
    ArgsPool& m_pool;
    std::vector<std::optional<ArgsId>> m_idsByDetails;
    std::map<EventArgs, ArgsId> m_ids{{EventArgs(), kNoArgs}};
};

} // namespace ringfire
