#pragma once

#include "core/io/byte_source.h"

#include <filesystem>

namespace ringfire {

/// What it takes to read part of a file's content again, without reading all that precedes it.
struct WayBack {
    enum class Wrapping : std::uint8_t { None, Gzip, Other };

    std::filesystem::path path; ///< absolute
    std::uintmax_t size = 0;
    std::filesystem::file_time_type written;
    Wrapping wrapping = Wrapping::None;
    std::vector<GzipPoint> points; ///< by rising offset
};

} // namespace ringfire
