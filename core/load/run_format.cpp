#include "core/load/run_format.h"

#include "core/base/text.h"
#include "core/import/common/importer.h"
#include "core/io/bounded_text.h"
#include "core/io/lines.h"
#include "core/io/sqlite.h"

#include <nlohmann/json.hpp>

#include <re2/re2.h>

namespace ringfire {
namespace {

bool looksLikeNcclTestsText(std::string_view head)
{
    static const RE2 kSign(
        R"(nThread +\d+ +nGpus +\d+ +minBytes|# +nThread +\d+ +nGpus|# +Collective test starting|#\s+size\s+count\s+type\s.*algbw)"
        R"(|\d[ \t]+\d+[ \t]+(?:float|half|double|bfloat16|u?int\d+)[ \t]+(?:[a-z]+[ \t]+)?(?:-?[\d.]+[ \t]+){3})",
        RE2::Latin1);
    return RE2::PartialMatch(re2::StringPiece(head.data(), head.size()), kSign);
}

bool looksLikeRcclReport(std::string_view start)
{
    static const RE2 kSign(R"(numCycle"? *[,;\t] *"?collective|\{\s*"numCycle"|"inPlace"\s*:[^{}]*"numCycle")",
                           RE2::Latin1);
    return RE2::PartialMatch(re2::StringPiece(start.data(), start.size()), kSign);
}

constexpr std::size_t kRunHeadBytes = std::size_t{1} << 20;

bool holdsNcclTestsHeader(InputFile& input, const Progress& progress)
{
    constexpr std::size_t kLongestHeaderLine = 4096;
    for (std::string_view block = input.peek(kRunHeadBytes); !block.empty(); block = input.peek(kRunHeadBytes)) {
        progress.throwIfCancelled();
        if (contains(block, "#") && looksLikeNcclTestsText(block))
            return true;
        input.skip(block.size() < kRunHeadBytes ? block.size() : block.size() - kLongestHeaderLine);
    }
    return false;
}

} // namespace

RunFormat runFormatOf(std::string_view head)
{
    const std::string_view start = trimmed(withoutTitle(head).substr(0, 4096));
    const bool isJson = start.starts_with('{') || (start.starts_with('[') && trimmed(start.substr(1)).starts_with('{'));
    const auto has = [&](std::string_view key) { return contains(head, key); };
    if (looksLikeDatabase(head) || looksLikeSpeedscope(head))
        return RunFormat::Capture;
    if (contains(start, "\"ringfire_run\""))
        return RunFormat::Own;
    if (looksLikeSnapshot(head) || (isJson && (has("\"traceEvents\"") || has("\"ph\""))))
        return RunFormat::Capture;
    // A tool such as jq may have sorted its keys.
    if (isJson && has("\"ringfire_run\""))
        return RunFormat::Own;
    if (has("\"n_ranks\"") && (has("\"coll_perf\"") || has("\"p2p_perf\"")))
        return RunFormat::Inspector;
    if (isJson && has("CT_pastColls"))
        return RunFormat::CollTrace;
    if (isJson && has("\"args\"") && (has("\"nccl_version\"") || has("\"minimum_bytes\"")))
        return RunFormat::Json;
    if (looksLikeRcclReport(start))
        return RunFormat::Rccl;
    if (has("nccl_collective_exec_time_microseconds{") || has("nccl_p2p_exec_time_microseconds{"))
        return RunFormat::Metrics;
    return looksLikeNcclTestsText(head) ? RunFormat::Text : RunFormat::None;
}

RunFormat runFormatOfFile(const std::shared_ptr<const Source>& source, const Progress& progress)
try {
    Progress uncounted;
    InputFile input(source, uncounted);
    const std::string_view head = input.peek(kRunHeadBytes);
    const RunFormat format = runFormatOf(head);
    const bool opensWithMessages = head.size() == kRunHeadBytes && looksLikeText(head) && contains(head, "CCL ");
    if (format != RunFormat::None || !opensWithMessages)
        return format;
    const bool isPipe = !source->stamp();
    return isPipe || holdsNcclTestsHeader(input, progress) ? RunFormat::Text : RunFormat::None;
} catch (const Error&) {
    return RunFormat::None;
}

} // namespace ringfire
