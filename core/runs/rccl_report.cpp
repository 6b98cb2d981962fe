// The report of rccl-tests: a flat record for each size and placement, as a line of CSV or an object of JSON.

#include "core/base/text.h"
#include "core/io/bounded_text.h"
#include "core/io/lines.h"
#include "core/runs/formats.h"
#include "core/runs/log_lines.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

/// By the names of the CSV's columns.
using RcclRecord = std::map<std::string, std::string>;

std::string rcclColumnOf(std::string_view key)
{
    const std::string name = lowerCase(key);
    return name == "name" ? "collective" : name == "#wrong" ? "wrong" : name;
}

std::optional<double> rcclNumber(const RcclRecord& record, const char* column, double most)
{
    const auto found = record.find(column);
    const std::optional<double> number = found == record.end() ? std::nullopt : parseReal(found->second);
    return number >= 0 && number <= most ? number : std::nullopt;
}

class RcclRuns {
public:
    /// `place` is its line, or its number.
    void add(RcclRecord record, std::uint64_t place)
    {
        const double processes = rcclNumber(record, "ranks", kMostRecordedRanks).value_or(1);
        const double ranks = processes
            * rcclNumber(record, record.contains("gpus") ? "gpus" : "gpusperrank", kMostRecordedRanks).value_or(0);
        const auto size = rcclNumber(record, "size", kLargestRecordedSize);
        const auto micros = rcclNumber(record, "time", kLongestRecordedMicros);
        const auto inPlace = rcclNumber(record, "inplace", 1);
        if (ranks < 1 || ranks > kMostRecordedRanks || !size || !micros || !inPlace || !record.contains("wrong"))
            return skip(place);

        RecordedRow row{static_cast<Bytes>(*size), benchmarkTypeName(record["type"])};
        row.reduction = record["redop"];
        if (*micros > 0)
            row.time = Timing{*micros * 1000};
        if (const auto wrong = rcclNumber(record, "wrong", kLargestRecordedSize))
            row.wrong = static_cast<std::int64_t>(*wrong);
        const double nodes = record.contains("gpus") ? 1 : rcclNumber(record, "nodes", kMostRecordedRanks).value_or(0);
        Draft& draft = draftFor(record["collective"], static_cast<int>(ranks), static_cast<int>(nodes));
        const auto printed = rcclNumber(record, "busbw", 1e9);
        const auto expected = draft.run.busBandwidth(row.bytes, *micros * 1000);
        draft.lacksThreads |= printed && expected && std::abs(*printed - *expected) > 0.01 + *expected / 50;
        (*inPlace > 0 ? draft.inPlace : draft.run.rows).push_back(std::move(row));
    }

    void skip(std::uint64_t place)
    {
        if (m_skipped++ == 0)
            m_firstSkipped = place;
    }

    /// `unit` is what a place counts.
    std::vector<RecordedRun> finish(std::string_view unit)
    {
        const std::string skipped = fmt::format("Left out as cut or damaged: {}, the first at {} {}",
                                                formatCount(m_skipped, "record"), unit, m_firstSkipped);
        if (m_drafts.empty())
            throw Error(m_skipped == 0
                            ? "the report of rccl-tests has no records"
                            : fmt::format("the report of rccl-tests has no whole record. {}. Figures must be "
                                          "written as 1234.5",
                                          skipped));
        std::vector<RecordedRun> runs;
        for (Draft& draft : m_drafts) {
            joinPlacements(draft);
            RecordedRun& run = runs.emplace_back(std::move(draft.run));
            if (draft.lacksThreads) {
                run.ranks.reset();
                run.notes.emplace_back("Its bandwidths are not those of the ranks that it states, as happens with "
                                       "several threads (-t) or groups.");
            }
            if (m_skipped > 0)
                run.notes.push_back(skipped + '.');
        }
        return runs;
    }

private:
    struct Draft {
        RecordedRun run;
        std::vector<RecordedRow> inPlace;
        bool lacksThreads = false;
    };

    static void joinPlacements(Draft& draft)
    {
        std::vector<RecordedRow>& rows = draft.run.rows;
        draft.run.inPlace = rows.empty();
        if (rows.empty()) {
            rows = std::move(draft.inPlace);
            return;
        }
        // A wrong result in place spoils the row as much.
        std::map<std::pair<Bytes, std::string>, std::int64_t> wrong;
        for (const RecordedRow& row : draft.inPlace)
            wrong[{row.bytes, row.dtype}] = std::max(wrong[{row.bytes, row.dtype}], row.wrong.value_or(0));
        for (RecordedRow& row : rows) {
            if (const std::int64_t more = wrong[{row.bytes, row.dtype}]; more > 0)
                row.wrong = row.wrong.value_or(0) + more;
        }
    }

    Draft& draftFor(const std::string& collective, int ranks, int nodes)
    {
        const auto [place, isNew] = m_places.try_emplace({collective, ranks, nodes}, m_drafts.size());
        if (!isNew)
            return m_drafts[place->second];
        RecordedRun run{
            .format = kRcclReportFormat, .kind = collectiveSpelled(collective), .ranks = ranks, .backend = "rccl"};
        if (!run.kind)
            run.flaw = fmt::format("{} is not a collective that Ringfire compares", elideMiddle(collective, 80));
        if (nodes > 0)
            run.nodes = nodes;
        return m_drafts.emplace_back(Draft{std::move(run)});
    }

    std::vector<Draft> m_drafts;
    std::map<std::tuple<std::string, int, int>, std::size_t> m_places;
    std::size_t m_skipped = 0;
    std::uint64_t m_firstSkipped = 0;
};

/// No field of the report holds a separator or a quote.
std::vector<std::string> rcclFieldsOf(std::string_view line, char separator)
{
    std::vector<std::string> fields;
    for (const std::string_view field : split(line, separator))
        fields.emplace_back(trimmed(replaceAll(field, "\"", "")));
    return fields;
}

std::vector<RecordedRun> readRcclCsv(std::string_view text, const Progress& progress)
{
    RcclRuns runs;
    std::vector<std::string> columns;
    char separator = ',';
    forEachLine(text, [&](std::string_view line, std::uint64_t number) {
        progress.throwIfCancelled();
        if (contains(line, "numCycle")) {
            separator = contains(line, ",") ? ',' : contains(line, ";") ? ';' : '\t';
            columns = rcclFieldsOf(line, separator);
            std::ranges::transform(columns, columns.begin(), rcclColumnOf);
            return;
        }
        if (columns.empty() || line.find_first_not_of(",; \t\"") == line.npos)
            return;
        const std::vector<std::string> fields = rcclFieldsOf(line, separator);
        std::vector<std::string_view> names(columns.begin(), columns.end());
        // A build with MPI writes the number of nodes, and leaves its title out.
        const auto type = static_cast<std::size_t>(std::ranges::find(names, "type") - names.begin());
        const auto ranks = std::ranges::find(names, "ranks");
        if (type < fields.size() && parseReal(fields[type]) && ranks != names.end())
            names.insert(ranks, "nodes");
        RcclRecord record;
        for (std::size_t at = 0; at < std::min(names.size(), fields.size()); ++at)
            record[std::string(names[at])] = fields[at];
        const auto isEmpty = [](const std::string& field) { return field.empty(); };
        const auto extra = fields.begin() + static_cast<std::ptrdiff_t>(std::min(names.size(), fields.size()));
        if (std::all_of(extra, fields.end(), isEmpty))
            runs.add(std::move(record), number);
        else
            runs.skip(number);
    });
    return runs.finish("line");
}

/// Newer versions write a list of the records, and older ones a line for each.
std::vector<RecordedRun> readRcclJson(std::string_view text, const Progress& progress)
{
    RcclRuns runs;
    std::uint64_t number = 0;
    for (std::size_t open = text.find('{'); open != text.npos;) {
        progress.throwIfCancelled();
        const std::size_t next = text.find('{', open + 1);
        std::string_view object = text.substr(open, next - open);
        object = object.substr(0, object.rfind('}') + 1);
        checkJsonNesting(object);
        const nlohmann::json json = nlohmann::json::parse(object, nullptr, false);
        RcclRecord record;
        for (auto member = json.begin(); json.is_object() && member != json.end(); ++member) {
            if (member->is_string() || member->is_number())
                record[rcclColumnOf(member.key())] = member->is_string() ? member->get<std::string>() : member->dump();
        }
        runs.add(std::move(record), ++number);
        open = next;
    }
    return runs.finish("record");
}

} // namespace

std::vector<RecordedRun> readRcclReport(std::string_view text, const Progress& progress)
{
    const std::string_view json = trimmed(withoutTitle(text));
    return json.starts_with('{') || json.starts_with('[') ? readRcclJson(json, progress) : readRcclCsv(text, progress);
}

} // namespace ringfire
