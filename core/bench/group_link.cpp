#include "core/bench/group_link.h"

#include "core/bench/letters.h"

#include <fmt/core.h>

namespace ringfire::bench {

std::string GroupLink::ownKey(const std::string& key) const
{
    return fmt::format("{}group{}.{}", stagePrefix(m_seat.stage), m_seat.group, key);
}

std::string GroupLink::awaitValue(const std::string& key) const
{
    for (;;) {
        m_progress.throwIfCancelled();
        if (auto value = m_rendezvous.await(key))
            return std::move(*value);
    }
}

void GroupLink::put(const std::string& key, const std::string& value) const
{
    m_progress.throwIfCancelled();
    m_rendezvous.put(ownKey(key), value);
}

std::string GroupLink::await(const std::string& key) const
{
    return awaitValue(ownKey(key));
}

std::int64_t GroupLink::step(std::int64_t number, const std::string& share)
{
    m_progress.throwIfCancelled();
    m_rendezvous.send({kStepLetter, std::to_string(m_seat.stage), std::to_string(number), share});
    return numberInField({awaitValue(stepKey(m_seat.stage, m_steps++))}, 0);
}

} // namespace ringfire::bench
