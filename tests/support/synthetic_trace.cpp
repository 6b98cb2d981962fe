#include "tests/support/synthetic_trace.h"

#include "core/base/text.h"

namespace ringfire::test {

SyntheticTrace::SyntheticTrace(int rank, int worldSize, std::string groups)
    : m_header(fmt::format("'distributedInfo':{{'rank':{},'world_size':{},'pg_config':[{}]}}", rank, worldSize,
                           std::move(groups)))
    , m_worldSize(worldSize)
{
}

void SyntheticTrace::add(std::string_view category, std::string_view name, int start, int duration,
                         std::string_view args, int pid, int tid)
{
    m_events.push_back(
        fmt::format("{{'ph':'X','cat':'{}','name':'{}','pid':{},'tid':{},'ts':{},'dur':{},'args':{{{}}}}}", category,
                    name, pid, tid, start, duration, args));
}

void SyntheticTrace::nameGpu(std::string_view name)
{
    m_header += fmt::format(",'deviceProperties':[{{'id':0,'name':'{}'}}]", name);
}

void SyntheticTrace::op(std::string_view name, int start, int duration, std::string_view args, int thread)
{
    add("cpu_op", name, start, duration, args, 1, thread);
}

void SyntheticTrace::annotation(std::string_view name, int start, int duration, std::string_view args, int thread)
{
    add("user_annotation", name, start, duration, args, 1, thread);
}

void SyntheticTrace::python(std::string_view name, int start, int duration)
{
    add("python_function", name, start, duration, "", 1, 1);
}

void SyntheticTrace::runtime(std::string_view name, int start, int duration)
{
    add("cuda_runtime", name, start, duration, "", 1, 1);
}

void SyntheticTrace::kernel(std::string_view name, int launch, int start, int duration, int stream, int device,
                            std::string_view call)
{
    const std::string link = fmt::format("'correlation':{}", m_events.size());
    add("cuda_runtime", call, launch, 0, link, 1, 1);
    add(name.starts_with("Memcpy") ? "gpu_memcpy" : "kernel", name, start, duration, link, device, stream);
}

void SyntheticTrace::replay(int launch, int start, int duration, const std::vector<GraphKernel>& kernels)
{
    const std::string link = fmt::format("'correlation':{}", m_events.size());
    add("cuda_runtime", "cudaGraphLaunch", launch, 1, link, 1, 1);
    for (const GraphKernel& kernel : kernels) {
        add("kernel", kernel.name, start, duration, kernel.args.empty() ? link : link + ',' + kernel.args, 0,
            kernel.stream);
        start += duration;
    }
}

void SyntheticTrace::capturedLaunch(std::string_view kernel, int time)
{
    const std::string link = fmt::format("'correlation':{}", m_events.size());
    if (kernel.empty())
        add("cuda_runtime", "cudaLaunchKernel", time, 1, link, 1, 1);
    else
        add("cuda_runtime", "hipLaunchKernel", time, 1, fmt::format("{},'kernel':'{}'", link, kernel), 1, 1);
}

void SyntheticTrace::wait(std::string_view name, std::string_view kind, int time, int stream, std::string_view recorded)
{
    const std::string link = fmt::format("'correlation':{}", m_events.size());
    add("cuda_runtime", name, time, 1, link, 1, 1);
    add("cuda_sync", kind, time, 1, fmt::format("{}'stream':{},'device':0,{}", recorded, stream, link), 0, stream);
}

std::string SyntheticTrace::record(int time, int stream)
{
    const std::size_t correlation = m_events.size();
    add("cuda_runtime", "cudaEventRecord", time, 1, fmt::format("'correlation':{}", correlation), 1, 1);
    return fmt::format("'wait_on_stream':{},'wait_on_cuda_event_record_corr_id':{},", stream, correlation);
}

void SyntheticTrace::copy(std::string_view call, int callStart, int callDuration, std::string_view name, int start,
                          int duration, std::string_view args)
{
    const std::string link = fmt::format("'correlation':{}", m_events.size());
    add("cuda_runtime", call, callStart, callDuration, link, 1, 1);
    add("gpu_memcpy", name, start, duration, args.empty() ? link : link + ',' + std::string(args), 0, 7);
}

void SyntheticTrace::flow(int from, int to)
{
    const std::size_t id = m_events.size();
    for (const auto& [phase, time] : {std::pair('s', from), {'f', to}})
        m_events.push_back(fmt::format("{{'ph':'{}','id':{},'pid':1,'tid':1,'ts':{},'cat':'fwdbwd','name':'fwdbwd'}}",
                                       phase, id, time));
}

void SyntheticTrace::collective(std::string_view name, int time, int duration, int elements, std::string_view args)
{
    std::string recorded =
        fmt::format("'Collective name':'{0}','dtype':'Float','In msg nelems':{1},'Out msg nelems':{1}", name, elements);
    if (!contains(args, "Process Group Name"))
        recorded += fmt::format(",'Process Group Name':'0','Group size':{}", m_worldSize);
    op(fmt::format("c10d::{}_", name), time - 3, 6);
    op("record_param_comms", time - 2, 4, args.empty() ? recorded : recorded + ',' + std::string(args));
    annotation(fmt::format("nccl:{}", name), time - 1, 2);
    kernel("ncclDevKernel_Generic(ncclDevKernelArgs)", time, time, duration, 20);
}

void SyntheticTrace::peerCall(std::string_view name, int time, std::optional<int> duration, int elements,
                              std::string_view args)
{
    op(name == "send" ? "c10d::send" : "c10d::recv_", time - 3, 6);
    op("record_param_comms", time - 2, 4,
       fmt::format("'Collective name':'{0}','dtype':'Float','In msg nelems':{1},'Out msg nelems':{1},{2}", name,
                   elements, args));
    if (duration)
        kernel("ncclDevKernel_SendRecv(ncclDevKernelArgs)", time, time, *duration, 24);
}

void SyntheticTrace::nameHost(std::string_view host)
{
    m_header += fmt::format(",'host_name':'{}'", host);
}

std::string SyntheticTrace::text() const
{
    return replaceAll(fmt::format("{{{},'traceEvents':[{}]}}", m_header, join(m_events, ",\n")), "'", "\"");
}

Path writeJob(const Scratch& files, int ranks, const std::function<void(SyntheticTrace&, int rank)>& record)
{
    for (int rank = 0; rank < ranks; ++rank) {
        SyntheticTrace trace(rank, ranks);
        record(trace, rank);
        files.write(fmt::format("job/rank{}.json", rank), trace.text());
    }
    return files.path("job");
}

} // namespace ringfire::test
