#include "core/load/folders.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {

std::filesystem::path folderOfFile(const std::string& name)
{
    std::error_code ignored;
    return std::filesystem::absolute(name, ignored).lexically_normal().parent_path();
}

std::filesystem::path sharedFolder(const std::filesystem::path& a, const std::filesystem::path& b)
{
    std::filesystem::path shared;
    for (auto part = a.begin(), end = std::ranges::mismatch(a, b).in1; part != end; ++part)
        shared /= *part;
    return shared;
}

std::ptrdiff_t sharedDepth(const std::filesystem::path& a, const std::filesystem::path& b)
{
    return std::distance(a.begin(), std::ranges::mismatch(a, b).in1);
}

std::string captureNameOf(const std::filesystem::path& path)
{
    return printable(path.has_filename() ? path.filename().string() : path.string());
}

} // namespace ringfire
