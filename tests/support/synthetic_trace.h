#pragma once

#include "tests/support/support.h"

namespace ringfire::test {

/// Writes one rank's profiler trace. Times are in microseconds, and `args` is the inside of a JSON object,
/// with apostrophes for quotes.
class SyntheticTrace {
public:
    explicit SyntheticTrace(int rank = 0, int worldSize = 1, std::string groups = "");

    void nameHost(std::string_view host);
    void nameGpu(std::string_view name);
    void op(std::string_view name, int start, int duration, std::string_view args = "", int thread = 1);
    void annotation(std::string_view name, int start, int duration, std::string_view args = "", int thread = 1);
    void python(std::string_view name, int start, int duration);
    void runtime(std::string_view name, int start, int duration);
    /// With its launch, from the first thread.
    void kernel(std::string_view name, int launch, int start, int duration, int stream = 7, int device = 0,
                std::string_view call = "launch");
    struct GraphKernel {
        std::string name;
        int stream = 7;
        std::string args;
    };
    /// A graph's launch, whose kernels last `duration` each and follow each other from `start`.
    void replay(int launch, int start, int duration, const std::vector<GraphKernel>& kernels);
    /// A launch that goes into a graph. ROCm's names its kernel, and with an empty name it is CUDA's.
    void capturedLaunch(std::string_view kernel, int time);
    /// The call `name`, with CUPTI's record of a wait of that kind. `recorded` is what record() returned.
    void wait(std::string_view name, std::string_view kind, int time, int stream, std::string_view recorded = "");
    /// cudaEventRecord() on a stream.
    std::string record(int time, int stream);
    void copy(std::string_view call, int callStart, int callDuration, std::string_view name, int start, int duration,
              std::string_view args = "");
    void flow(int from, int to);
    /// All the events of an NCCL call that is launched at `time`, with `elements` floats in and out.
    void collective(std::string_view name, int time, int duration, int elements, std::string_view args = "");
    /// The same for a send or a receive. Without a duration it has no kernel, as in a batch.
    void peerCall(std::string_view name, int time, std::optional<int> duration, int elements, std::string_view args);

    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::shared_ptr<const Capture> load() const { return loadText(text()); }

private:
    void add(std::string_view category, std::string_view name, int start, int duration, std::string_view args, int pid,
             int tid);

    std::string m_header;
    std::vector<std::string> m_events;
    int m_worldSize;
};

/// Writes a job's traces, and returns their folder.
Path writeJob(const Scratch& files, int ranks, const std::function<void(SyntheticTrace&, int rank)>& record);

} // namespace ringfire::test
