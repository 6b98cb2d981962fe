#pragma once

#include <filesystem>
#include <optional>

namespace ringfire {

// What the name of a file says of its rank.

/// A number that the name of the file or of its folder calls a rank or a worker.
std::optional<int> rankInName(const std::filesystem::path& path);
/// The number in a name such as trace_3.json, which may as well be a step. A long one is a process id or a time, and
/// is left out.
std::optional<int> numberInName(const std::filesystem::path& path);
/// The rank of a dump, if its neighbours' names tell no better.
std::optional<int> numberInDumpName(const std::filesystem::path& path);

} // namespace ringfire
