#include "core/sql/query_examples.h"

#include "core/analysis/metrics/memory_metrics.h"

#include <algorithm>
#include <array>

namespace ringfire {
namespace {

constexpr std::string_view kKernelsExample = "The heaviest kernels";
constexpr std::string_view kCpuExample = "The heaviest calls on the CPU";
constexpr std::string_view kMemoryExample = "Memory at the peak";

std::string_view titleOfFirstExample(const Capture& capture)
{
    if (capture.frames.hasAny(FrameKind::Kernel))
        return kKernelsExample;
    const bool onlyMemory = !hasCriticalPath(capture) && std::ranges::any_of(capture.ranks, hasMemory);
    return onlyMemory ? kMemoryExample : kCpuExample;
}

} // namespace

std::span<const QueryExample> queryExamples()
{
    static constexpr auto kExamples = std::to_array<QueryExample>({
        {kKernelsExample, R"(-- Beside max(), id is that of the longest run.
SELECT name, count(*) AS runs, sum(dur) AS total_ns, max(dur) AS longest_ns, id
FROM slice
WHERE category = 'kernel'
GROUP BY name
ORDER BY total_ns DESC
LIMIT 20)"},
        {"Kernels under an annotation",
         R"(SELECT work.name, count(*) AS runs, sum(work.dur) AS total_ns, max(work.dur) AS longest_ns, work.id
FROM slice AS annotation
JOIN descendant_slice(annotation.id) AS launch
JOIN flow ON flow.slice_out = launch.id
JOIN slice AS work ON work.id = flow.slice_in
WHERE annotation.category = 'user_annotation' AND annotation.name GLOB 'Optimizer.step*'
GROUP BY work.name
ORDER BY total_ns DESC)"},
        {"GPU time by operator and shape",
         R"(SELECT op.name, op.shapes, count(DISTINCT op.id) AS calls, sum(work.dur) AS gpu_ns, op.id
FROM slice AS work
JOIN slice AS op ON op.id = work.op_id
GROUP BY op.name, op.shapes
ORDER BY gpu_ns DESC
LIMIT 50)"},
        {"Gaps between kernels", R"(-- The time for which a stream had no work, before each kernel, copy or memset.
SELECT name, rank, thread_name AS stream,
       ts - max(ts + dur) OVER (PARTITION BY track_id ORDER BY ts
                                ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS gap_ns, id
FROM thread_slice
WHERE category IN ('kernel', 'gpu_memcpy', 'gpu_memset')
ORDER BY gap_ns DESC
LIMIT 50)"},
        {"Who synchronises",
         R"(SELECT caller.name AS caller, sync.name AS call, count(*) AS calls, sum(sync.dur) AS blocked_ns,
       max(sync.dur) AS longest_ns, sync.id
FROM slice AS sync
LEFT JOIN slice AS caller ON caller.id = sync.parent_id
WHERE sync.category IN ('cuda_runtime', 'cuda_driver') AND sync.name GLOB '*Synchronize*'
GROUP BY caller.name, sync.name
ORDER BY blocked_ns DESC)"},
        {"NCCL time by rank and size",
         R"(SELECT rank, kind, bytes, count(*) AS calls, sum(time_ns) AS total_ns, sum(wait_ns) AS waiting_ns,
       max(time_ns) AS longest_ns, slice_id
FROM collective
WHERE backend IN ('nccl', 'rccl')
GROUP BY rank, kind, bytes
ORDER BY total_ns DESC)"},
        {"Kernels by an argument", R"(SELECT name, EXTRACT_ARG(arg_set_id, 'args.grid') AS grid,
       EXTRACT_ARG(arg_set_id, 'args.In msg nelems') AS elements, count(*) AS runs, sum(dur) AS total_ns, id
FROM slice
WHERE category = 'kernel'
GROUP BY name, grid, elements
ORDER BY total_ns DESC
LIMIT 50)"},
        {kCpuExample, R"(SELECT name, count(*) AS calls, sum(self_dur) AS self_ns, max(dur) AS longest_ns, id
FROM slice
WHERE category NOT IN ('kernel', 'gpu_memcpy', 'gpu_memset')
GROUP BY name
ORDER BY self_ns DESC
LIMIT 20)"},
        {kMemoryExample, R"(SELECT line, rank, device, count(*) AS allocations, sum(bytes) AS total_bytes
FROM allocation
WHERE at_peak
GROUP BY line, rank, device
ORDER BY total_bytes DESC
LIMIT 50)"},
    });
    return kExamples;
}

const QueryExample& firstExampleFor(const Capture& capture)
{
    return *std::ranges::find(queryExamples(), titleOfFirstExample(capture), &QueryExample::title);
}

} // namespace ringfire
