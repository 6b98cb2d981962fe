#include "tests/fuzz/targets.h"

#include "core/analysis/logs/log_findings.h"
#include "core/analysis/operators/formulas.h"
#include "core/analysis/operators/peaks.h"
#include "core/base/placement.h"
#include "core/base/text.h"
#include "core/bench/meet/wire.h"
#include "core/import/pack/pack_database.h"
#include "core/import/pack/piece_codec.h"
#include "core/import/pack/schema.h"
#include "core/load/loader.h"
#include "core/load/packs.h"
#include "core/load/run_format.h"
#include "core/model/run_file.h"
#include "core/remote/remote_listing.h"
#include "core/remote/remote_path.h"
#include "core/rules/mosaic_json.h"
#include "core/rules/rule_edit.h"
#include "core/rules/rule_parser.h"
#include "core/rules/rule_writer.h"
#include "core/runs/formats.h"
#include "core/saved/saved_view.h"
#include "tests/support/memory_source.h"
#include "tests/support/plain_pieces.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace ringfire::fuzz {
namespace {

void promise(bool kept, std::string_view what)
{
    if (kept)
        return;
    fmt::print(stderr, "Broken promise: {}\n", what);
    std::abort();
}

/// What `read` returns, unless it refuses.
template <typename Read>
auto unlessRefused(Read read) -> std::optional<decltype(read())>
try {
    return read();
} catch (const Error&) {
    return std::nullopt;
}

/// A path that holds `content` until the next call, in memory.
std::string pathHolding(std::string_view content)
{
    static const int kDescriptor = ::memfd_create("input", 0);
    promise(::ftruncate(kDescriptor, 0) == 0
                && ::pwrite(kDescriptor, content.data(), content.size(), 0) == std::ssize(content),
            "the input can be stored");
    return fmt::format("/proc/self/fd/{}", kDescriptor);
}

std::vector<std::shared_ptr<const Capture>> capturesOf(std::string_view content, ChunkOptions chunks = {})
{
    Progress progress;
    return loadCaptures({pathHolding(content)}, progress, chunks).captures;
}

/// The times, shapes, stacks and edges of all events, whatever ids their frames got.
std::vector<std::string> eventsOf(const std::vector<std::shared_ptr<const Capture>>& captures)
{
    std::vector<std::string> lines;
    const Capture* capture = captures.empty() ? nullptr : captures[0].get();
    const auto add = [&](const Track& track) {
        for (std::size_t row = 0; row < track.nodes.size(); ++row) {
            std::string& line = lines.emplace_back(fmt::format("{} {}", track.starts[row], track.ends[row]));
            const ArgsPool& pool = capture->ranks[0].argsPool;
            line += pool.text[pool[track.argsAt(row)].shapes];
            for (const FrameId frame : capture->tree.stack(track.nodes[row]))
                line.append(";").append(capture->frames[frame].name);
        }
    };
    if (capture) {
        std::ranges::for_each(capture->ranks[0].threads, add);
        std::ranges::for_each(capture->ranks[0].streams, add);
        for (const Edge& edge : capture->ranks[0].edges) {
            lines.push_back(fmt::format("{}>{}", capture->ranks[0].trackOf(edge.from).ends.at(edge.from.row),
                                        capture->ranks[0].trackOf(edge.to).starts.at(edge.to.row)));
        }
    }
    std::ranges::sort(lines);
    return lines;
}

void fuzzTrace(std::string_view input)
{
    // The length picks the chunk size, so that a seed is a plain trace.
    const auto chunked = capturesOf(input, {1, 16 + input.size() * 37 % 1009});
    if (nlohmann::json::accept(input) && !contains(input, {"\0", 1}))
        promise(eventsOf(chunked) == eventsOf(capturesOf(input)), "valid JSON reads the same in chunks of any size");
}

/// The importer goes by content, so these targets differ only in their seeds.
void fuzzCapture(std::string_view input)
{
    capturesOf(input);
}

/// Logs and stack dumps, through to their findings.
void fuzzJobLog(std::string_view input)
{
    for (const std::shared_ptr<const Capture>& capture : capturesOf(input)) {
        if (!capture->log)
            continue;
        for (const LogFinding& found : analyseLogs(*capture, std::nullopt).findings)
            promise(!found.finding.headline.empty() && std::ranges::is_sorted(found.ranks), "a finding has its words");
    }
}

/// SQLite cannot open a file that lies only in memory by its path.
std::vector<std::shared_ptr<const Capture>> capturesInPack(std::string_view bytes)
{
    Progress progress;
    SourceSet set{.name = "pack", .isFolder = true};
    addPackedFiles({test::memorySource("pack", std::string(bytes))}, set, progress);
    return loadSources({set}, progress, {1}).captures;
}

/// Overwrites bytes of a section beneath its checksums. Each edit is a column, two bytes of place, and a value.
void editSection(pack::Pieces& pieces, std::string_view edits)
{
    for (; edits.size() >= 4 && !pieces.empty(); edits.remove_prefix(4)) {
        const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(edits[i]); };
        if (byte(0) == '.')
            continue;
        std::string& piece = std::next(pieces.begin(), byte(0) % std::ssize(pieces))->second.at(0);
        std::string plain = test::plainPieceOf(piece);
        plain[(byte(1) * 256 + byte(2)) % plain.size()] = edits[3];
        piece = pack::encodeBytes(plain);
    }
}

/// Edits for a head and for its events, and then a capture. A dot edits nothing. Any other input is read as a pack.
void fuzzPack(std::string_view input)
{
    constexpr std::size_t kEditBytes = 12;
    if (looksLikePack(input) || input.size() < 2 * kEditBytes) {
        unlessRefused([&] { return capturesInPack(input); });
        return;
    }
    Progress progress;
    const std::string_view content = input.substr(2 * kEditBytes);
    auto file = unlessRefused([&] { return importFile(localSource(pathHolding(content)), {{1}}, progress); });
    if (!file || !file->otherProcesses.empty())
        return;
    pack::Section head(1, progress);
    pack::transferHead(head, *file);
    pack::Section events(1, progress);
    pack::transferEvents(events, file->rank);
    std::array sections{head.takePieces(), events.takePieces()};
    editSection(sections[0], input.substr(0, kEditBytes));
    editSection(sections[1], input.substr(kEditBytes, kEditBytes));

    PackWriter writer;
    const PackedFile packed{.name = "file", .processes = {{writer.add(sections[0]), writer.add(sections[1])}}};
    std::string bytes;
    writer.finish({.files = {packed}}, [&](std::string_view more) { bytes += more; }, progress);
    const auto unpacked = unlessRefused([&] { return eventsOf(capturesInPack(bytes)); });
    if (input.starts_with(std::string(2 * kEditBytes, '.')))
        promise(unpacked == eventsOf(capturesOf(content)), "a capture survives packing");
}

/// What a host says lies at a path.
void fuzzListing(std::string_view input)
{
    const std::vector<std::string_view> fields = split(input, '\0');
    std::size_t next = 0;
    const auto nextField = [&] {
        if (next == fields.size())
            throw Error("it ends early");
        return std::string(fields[next++]);
    };
    if (const auto listing = unlessRefused([&] { return readListing(nextField); }))
        promise(listing->isFolder || listing->files.size() == 1, "a file is listed once");
    if (const auto remote = parseRemotePath(std::string(input)))
        promise(remote->text() == input && !remote->host.starts_with('-'), "a host is no option");
}

void fuzzLog(std::string_view input)
{
    unlessRefused([&] {
        const Progress progress;
        CallLog calls;
        switch (runFormatOf(input)) {
        case RunFormat::Json: return readNcclTestsJson(input, {});
        case RunFormat::Inspector: calls.readInspector(input, progress); return calls.runs();
        case RunFormat::CollTrace: calls.readCollTrace(input, progress); return calls.runs();
        case RunFormat::Metrics: calls.readInspectorMetrics(input, progress); return calls.runs();
        case RunFormat::Rccl: return readRcclReport(input, progress);
        default: return readNcclTestsText(input, {}, progress);
        }
    });
}

void fuzzRun(std::string_view input)
{
    const auto run = unlessRefused([&] { return parseRun(input, "run"); });
    if (!run)
        return;
    const std::string written = writeRun(*run);
    promise(writeRun(parseRun(written, "written")) == written, "a run survives writing");
    for (const RunRow& row : run->rows)
        promise(!row.describe().empty(), "a row has a name");
    for (const OverheadRow& row : run->overhead)
        std::ignore = row.cost();
}

void fuzzPlan(std::string_view input)
{
    const auto plan = unlessRefused([&] { return parsePlan(input, "plan"); });
    if (!plan)
        return;
    promise(parsePlan(writePlan(*plan), "written") == *plan, "a plan survives writing");
    for (const PlanItem& item : plan->items)
        promise(std::cmp_less_equal(item.countFor(plan->ranks.value_or(2)), item.bytes), "a count fits its bytes");
}

/// The editor splices the text with a reader of its own, which has to agree with the TOML library.
void editRules(const RuleSource& source, std::size_t choice)
{
    const auto edited = unlessRefused([&] {
        RuleEdit edit(source);
        const std::size_t count = source.set->rules.size();
        if (count == 0 || choice % 5 == 0)
            edit.insertRule(count, {unusedId(*source.set, "new"), "NEW", {{Field::Name, Operator::Equals, {"x"}}}});
        else if (choice % 5 == 1)
            edit.removeRule(choice % count);
        else if (choice % 5 == 2)
            edit.moveRule(choice % count, 0);
        else if (choice % 5 == 3)
            edit.renameDomain(source.set->rules[choice % count].domain, "RENAMED");
        else
            edit.setPrecedence(Precedence::InnermostFrame);
        return edit.result();
    });
    if (edited)
        promise(writeRules(parseRules(edited->text, "rules")) == writeRules(*edited->set), "an edit's text is its set");
}

void fuzzRules(std::string_view input)
{
    const bool isMosaic = trimmed(input).starts_with('{');
    const auto source = unlessRefused([&] {
        const std::string text = isMosaic ? writeRules(importMosaic(input, "rules")) : std::string(input);
        return RuleSource{RuleSource::From::TomlFile, "rules", text,
                          std::make_shared<const RuleSet>(parseRules(text, "rules"))};
    });
    if (!source)
        return;
    const std::string written = writeRules(*source->set);
    promise(writeRules(parseRules(written, "rules")) == written, "a rule set survives writing");
    exportMosaic(*source->set);
    editRules(*source, input.size());
}

void fuzzView(std::string_view input)
{
    // No file lies below this, so each path is the absolute one.
    const std::filesystem::path folder = "/dev/null/views";
    const auto saved = unlessRefused([&] { return parseSavedView(input, folder); });
    if (!saved)
        return;
    const SavedView again = parseSavedView(writeSavedView(*saved, folder), folder);
    promise(again.view == saved->view && again.captures.size() == saved->captures.size(), "a view survives writing");
}

/// The lines are an operator's shapes, types, strides and values.
void fuzzShapes(std::string_view input)
{
    std::vector<std::string_view> lists = split(input, '\n');
    lists.resize(4);
    for (const std::string_view name : operatorsWithFormulas()) {
        const OperatorCost cost = costOf(name, {lists[0], lists[1], lists[2], lists[3]});
        promise(cost.flops.value_or(0) >= 0 && cost.bytes.value_or(0) >= 0, "no count is negative");
        promise(cost.bytes || !cost.note.empty() || lists[0].empty(), "a missing count has a reason");
    }
}

void fuzzPeaks(std::string_view input)
{
    unlessRefused([&] {
        Peaks peaks;
        peaks.add(input, "peaks");
        return peaks;
    });
}

/// What ranks say to each other, and what MPICH and Slurm say to them.
void fuzzWire(std::string_view input)
{
    const auto framesOf = [&](std::size_t piece) {
        std::vector<bench::Fields> frames;
        bench::FrameReader reader;
        unlessRefused([&] {
            for (std::size_t at = 0; at < input.size(); at += piece) {
                reader.append(input.substr(at, piece));
                while (auto frame = reader.next(4096))
                    frames.push_back(std::move(*frame));
            }
            return true;
        });
        return frames;
    };
    const std::vector<bench::Fields> frames = framesOf(input.size());
    promise(frames == framesOf(3), "frames do not depend on how a stream is cut");
    for (const bench::Fields& frame : frames)
        promise(!frame.empty() && bench::unpackFields(bench::packFields(frame)) == frame, "a frame survives writing");
    promise(!contains(bench::valueOfWord(input, "value"), " "), "a value is one word");
    promise(firstNodeOf(input).find_first_of(" ;$`'\"\\\n|&<>") == std::string::npos,
            "a node's name is safe in a command");
    promise(tasksOnNode(input, 3).value_or(1) > 0, "a node has tasks");
}

constexpr std::array kTargets{
    Target{"trace", fuzzTrace},     Target{"snapshot", fuzzCapture},
    Target{"folded", fuzzCapture},  Target{"speedscope", fuzzCapture},
    Target{"flight", fuzzCapture},  Target{"log", fuzzLog},
    Target{"run", fuzzRun},         Target{"plan", fuzzPlan},
    Target{"rules", fuzzRules},     Target{"view", fuzzView},
    Target{"shapes", fuzzShapes},   Target{"peaks", fuzzPeaks},
    Target{"joblog", fuzzJobLog},   Target{"pyspy", fuzzJobLog},
    Target{"archive", fuzzCapture}, Target{"pack", fuzzPack},
    Target{"listing", fuzzListing}, Target{"wire", fuzzWire},
};

} // namespace

std::span<const Target> targets()
{
    return kTargets;
}

} // namespace ringfire::fuzz
