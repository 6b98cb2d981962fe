// Calls and groups, from traces and from Flight Recorder dumps.

#include "core/import/pack/schema.h"
#include "core/model/flight.h"

namespace ringfire::pack {

/// Either the first three or the list.
struct StoredGroupRanks {
    int first = 0;
    int stride = 1;
    int size = 0;
    std::vector<int> listed;
};

void describe(const Rows<StoredGroupRanks>& rows)
{
    transferFields(rows, field("first", &StoredGroupRanks::first), field("stride", &StoredGroupRanks::stride),
                   field("size", &StoredGroupRanks::size), field("listed", &StoredGroupRanks::listed));
}

void describe(const Rows<GroupRanks>& rows)
{
    const auto save = [](const GroupRanks& ranks) {
        if (const std::optional<int> stride = ranks.stride())
            return StoredGroupRanks{ranks.empty() ? 0 : ranks[0], *stride, static_cast<int>(ranks.size())};
        StoredGroupRanks stored;
        for (std::size_t place = 0; place < ranks.size(); ++place)
            stored.listed.push_back(ranks[place]);
        return stored;
    };
    const auto load = [](const StoredGroupRanks& stored, GroupRanks& ranks) {
        const std::int64_t last = stored.first + std::int64_t{stored.stride} * (std::max(stored.size, 1) - 1);
        expectOfPack(stored.first >= 0 && stored.stride > 0 && last <= INT32_MAX, "a group has no such ranks");
        ranks = GroupRanks::ofStride(stored.first, stored.stride, stored.listed.empty() ? stored.size : 0);
        for (const int rank : stored.listed) {
            expectOfPack(rank >= 0, "a group has no such ranks");
            ranks.append(rank);
        }
    };
    transferAs<StoredGroupRanks>(rows, "", save, load);
}

void describe(const Rows<ProcessGroup>& rows)
{
    transferFields(rows, field("name", &ProcessGroup::name), field("description", &ProcessGroup::description),
                   field("backends", &ProcessGroup::backends), field("size", &ProcessGroup::size),
                   field("ranks", &ProcessGroup::ranks), field("key", &ProcessGroup::key));
}

void describe(const Rows<Collective>& rows)
{
    transferFields(rows, field("op", &Collective::op), field("recorded_name", &Collective::recordedName),
                   field("kind", &Collective::kind), field("role", &Collective::role), field("peer", &Collective::peer),
                   field("group", &Collective::group), field("group_size", &Collective::groupSize),
                   field("group_inferred", &Collective::groupInferred), field("sequence", &Collective::sequence),
                   field("dtype", &Collective::dtype), field("elements_in", &Collective::elementsIn),
                   field("elements_out", &Collective::elementsOut), field("bytes_in", &Collective::bytesIn),
                   field("bytes_out", &Collective::bytesOut), field("bytes", &Collective::bytes),
                   field("bytes_inferred", &Collective::bytesInferred), field("parts", &Collective::parts),
                   field("imbalance", &Collective::imbalance), field("backend", &Collective::backend),
                   field("device", &Collective::device), field("device_number", &Collective::deviceNumber),
                   field("step", &Collective::step), field("phase", &Collective::phase),
                   field("module", &Collective::module), field("called", &Collective::called),
                   field("call", &Collective::call), field("work", &Collective::work),
                   field("other_kernels", &Collective::otherKernels), field("node", &Collective::node),
                   field("duration", &Collective::duration), field("run", &Collective::run),
                   field("launch_delay", &Collective::launchDelay));
}

void describe(const Rows<RankCollectives>& rows)
{
    transferFields(rows, field("text", &RankCollectives::text), field("groups", &RankCollectives::groups),
                   field("calls", &RankCollectives::calls));
}

void describe(const Rows<FlightGroup>& rows)
{
    transferFields(rows, field("name", &FlightGroup::name), field("description", &FlightGroup::description),
                   field("ranks", &FlightGroup::ranks), field("last_enqueued", &FlightGroup::lastEnqueued),
                   field("last_completed", &FlightGroup::lastCompleted), field("comparable", &FlightGroup::comparable));
}

void describe(const Rows<FlightCall>& rows)
{
    transferFields(rows, apart(&FlightCall::op), apart(&FlightCall::dtype), apart(&FlightCall::site),
                   field("sequence", &FlightCall::sequence), field("created", &FlightCall::created),
                   field("elements_in", &FlightCall::elementsIn), field("elements_out", &FlightCall::elementsOut),
                   field("group", &FlightCall::group), field("peer", &FlightCall::peer),
                   field("kind", &FlightCall::kind), field("role", &FlightCall::role),
                   field("finished", &FlightCall::finished), field("started", &FlightCall::started),
                   apart(&FlightCall::parts));
}

void describe(const Rows<FlightParts>& rows)
{
    transferFields(rows, field("calls", &FlightParts::calls), field("has_first", &FlightParts::hasFirst),
                   field("has_last", &FlightParts::hasLast));
}

void describe(const Rows<std::deque<FlightParts>>& rows)
{
    transferSizes(rows);
    transferItems(rows);
}

namespace {

/// The fields of calls that point into their record.
void transferCallLinks(const Rows<FlightCall>& calls, FlightRecord& record)
{
    for (const auto& [name, text] :
         {std::pair("op", &FlightCall::op), {"dtype", &FlightCall::dtype}, {"site", &FlightCall::site}}) {
        const auto save = [member = text](const FlightCall& call) { return std::string(call.*member); };
        const auto load = [&record, member = text](const std::string& stored, FlightCall& call) {
            call.*member = record.text[record.text.intern(stored)];
        };
        transferAs<std::string>(calls, name, save, load);
    }
    std::map<const FlightParts*, std::size_t> numbers{{nullptr, 0}};
    for (const FlightParts& parts : record.parts)
        numbers.emplace(&parts, numbers.size());
    const auto load = [&](std::size_t number, FlightCall& call) {
        expectOfPack(number <= record.parts.size(), "a call has no such parts");
        call.parts = number == 0 ? nullptr : &record.parts[number - 1];
    };
    transferAs<std::size_t>(calls, "parts", [&](const FlightCall& call) { return numbers.at(call.parts); }, load);
}

} // namespace

void describe(const Rows<FlightRecord>& rows)
{
    transferFields(
        rows, apart(&FlightRecord::text), field("groups", &FlightRecord::groups), field("calls", &FlightRecord::calls),
        field("parts", &FlightRecord::parts), field("possible_ranks", &FlightRecord::possibleRanks),
        field("fewest_ranks", &FlightRecord::fewestRanks), field("is_whole", &FlightRecord::isWhole),
        field("only_unfinished", &FlightRecord::onlyUnfinished),
        field("finished_means_success", &FlightRecord::finishedMeansSuccess),
        field("is_cut_short", &FlightRecord::isCutShort), field("library_version", &FlightRecord::libraryVersion));
    FlightRecord& record = *rows.rows.at(0);
    Rows<FlightCall> calls = rows.nested<FlightCall>("all_calls");
    for (FlightCall& call : record.calls)
        calls.rows.push_back(&call);
    for (FlightParts& parts : record.parts) {
        for (FlightCall& call : parts.calls)
            calls.rows.push_back(&call);
    }
    transferCallLinks(calls, record);
}

} // namespace ringfire::pack
