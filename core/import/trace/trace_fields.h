#pragma once

#include <string_view>

namespace ringfire {

/// The text of the arguments that become an EventArgs. Lists have their brackets.
struct ChosenFields {
    std::string_view shapes, types, strides, concreteInputs;
    std::string_view grid, block, registers, sharedMemory, bytes;
    std::string_view statedFlops, statedGigabytes;

    /// Calls `visit` with all of them at once.
    auto visitAll(auto visit) const
    {
        const auto& [a, b, c, d, e, f, g, h, i, j, k] = *this;
        return visit(a, b, c, d, e, f, g, h, i, j, k);
    }
};

/// The fields of a trace event that Ringfire reads, as they stand in the text: strings without their
/// quotes and not yet unescaped, numbers not yet converted. A field that is absent is empty.
struct EventFields {
    const char* start = nullptr;
    std::string_view phase, category, name, pid, tid, time, duration;
    std::string_view flowId;
    std::string_view arguments; ///< the text from the value of "args" to the end of the chunk
    // From "args":
    std::string_view correlation, externalId, pythonId, pythonParentId, sequenceNumber, forwardThread;
    std::string_view callStack, file, line, argumentName, sortIndex;
    std::string_view kernel, annotation;
    std::string_view bytes, address, totalAllocated, totalReserved, deviceType, deviceId;
    ChosenFields chosen;

    /// Where the value of a key goes; null if nowhere.
    std::string_view* field(std::string_view key)
    {
        if (key == "ph")
            return &phase;
        if (key == "cat")
            return &category;
        if (key == "name")
            return &name;
        if (key == "pid")
            return &pid;
        if (key == "tid")
            return &tid;
        if (key == "ts")
            return &time;
        if (key == "dur")
            return &duration;
        return key == "id" ? &flowId : nullptr;
    }

    /// The same for a key of "args" whose value is a list.
    [[gnu::flatten]] std::string_view* listArgument(std::string_view key)
    {
        if (key == "Input Dims" || key == "Input dims")
            return &chosen.shapes;
        if (key == "Input type")
            return &chosen.types;
        if (key == "Input Strides")
            return &chosen.strides;
        if (key == "Concrete Inputs")
            return &chosen.concreteInputs;
        if (key == "grid")
            return &chosen.grid;
        return key == "block" ? &chosen.block : nullptr;
    }

    // Flattening turns each comparison into one of integers.
    [[gnu::flatten]] std::string_view* argument(std::string_view key)
    {
        if (key == "correlation")
            return &correlation;
        if (key == "External id" || key == "external id")
            return &externalId;
        if (key == "Python id")
            return &pythonId;
        if (key == "Python parent id")
            return &pythonParentId;
        if (key == "Sequence number")
            return &sequenceNumber;
        if (key == "Fwd thread id")
            return &forwardThread;
        if (key == "Call stack")
            return &callStack;
        if (key == "filename")
            return &file;
        if (key == "line")
            return &line;
        if (key == "kernel")
            return &kernel;
        if (key == "annotation")
            return &annotation;
        if (key == "Bytes")
            return &bytes;
        if (key == "Addr")
            return &address;
        if (key == "Total Allocated")
            return &totalAllocated;
        if (key == "Total Reserved")
            return &totalReserved;
        if (key == "Device Type")
            return &deviceType;
        if (key == "Device Id")
            return &deviceId;
        if (key == "registers per thread")
            return &chosen.registers;
        if (key == "shared memory")
            return &chosen.sharedMemory;
        if (key == "bytes")
            return &chosen.bytes;
        if (key == "kernel_flop")
            return &chosen.statedFlops;
        if (key == "kernel_num_gb")
            return &chosen.statedGigabytes;
        if (key == "sort_index")
            return &sortIndex;
        return key == "name" ? &argumentName : nullptr;
    }
};

} // namespace ringfire
