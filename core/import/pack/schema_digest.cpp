#include "core/import/pack/schema.h"

namespace ringfire::pack {

void describe(const Rows<GpuBreakdown>& rows)
{
    transferFields(rows, field("compute", &GpuBreakdown::compute), field("overlapped", &GpuBreakdown::overlapped),
                   field("blocking", &GpuBreakdown::blocking), field("unqueued", &GpuBreakdown::unqueued),
                   field("copies", &GpuBreakdown::copies), field("idle", &GpuBreakdown::idle),
                   field("stalled", &GpuBreakdown::stalled));
}

void describe(const Rows<TimeSpread>& rows)
{
    transferFields(rows, field("median", &TimeSpread::median), field("p95", &TimeSpread::p95));
}

void describe(const Rows<StepBreakdown>& rows)
{
    transferFields(rows, field("step", &StepBreakdown::step), field("duration", &StepBreakdown::duration),
                   field("gpu", &StepBreakdown::gpu), field("launch_delay", &StepBreakdown::launchDelay));
}

void describe(const Rows<RankBreakdown>& rows)
{
    transferFields(rows, field("whole", &RankBreakdown::whole), field("steps", &RankBreakdown::steps),
                   field("busiest_gpu", &RankBreakdown::busiestGpu),
                   field("exposed_by_call", &RankBreakdown::exposedByCall));
}

void describe(const Rows<StepSpan>& rows)
{
    transferFields(rows, field("number", &StepSpan::number), field("start", &StepSpan::start),
                   field("finish", &StepSpan::finish));
}

void describe(const Rows<Sample>& rows)
{
    transferFields(rows, field("node", &Sample::node), field("weight", &Sample::weight));
}

void describe(const Rows<DigestedWeights>& rows)
{
    transferFields(rows, field("metric", &DigestedWeights::metric), field("track", &DigestedWeights::track),
                   field("step", &DigestedWeights::step), field("rows", &DigestedWeights::rows));
}

void describe(const Rows<NodeCalls>& rows)
{
    transferFields(rows, field("node", &NodeCalls::node), field("count", &NodeCalls::count),
                   field("time", &NodeCalls::time));
}

void describe(const Rows<RankDigest>& rows)
{
    transferFields(rows, field("cpu_span", &RankDigest::cpuSpan), field("gpu_span", &RankDigest::gpuSpan),
                   field("event_count", &RankDigest::eventCount), field("steps", &RankDigest::steps),
                   field("weights", &RankDigest::weights), field("calls", &RankDigest::calls),
                   field("breakdown", &RankDigest::breakdown), field("held", &RankDigest::held),
                   apart(&RankDigest::store), apart(&RankDigest::storedNodes));
}

} // namespace ringfire::pack
