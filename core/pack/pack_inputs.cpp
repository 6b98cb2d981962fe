#include "core/pack/pack_inputs.h"

#include "core/base/text.h"
#include "core/load/folders.h"
#include "core/runs/recording_file.h"

#include <fmt/core.h>

#include <set>

namespace ringfire {
namespace {

std::filesystem::path wholePathOf(const std::filesystem::path& path)
{
    const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

/// The names in a pack start with the folder around its files, which names the job and may tell a rank. What lies
/// above that is nobody else's business.
std::filesystem::path rootOfNames(const std::vector<SourceSet>& sets)
{
    std::optional<std::filesystem::path> around;
    for (const SourceSet& set : sets) {
        for (const std::shared_ptr<const Source>& source : set.sources) {
            const std::filesystem::path folder = folderOfFile(source->name());
            around = sharedFolder(around.value_or(folder), folder);
        }
        // Every node is to give the same names, whichever folders beneath this one it has.
        if (std::error_code ignored; std::filesystem::is_directory(set.name, ignored))
            around = sharedFolder(around.value_or(wholePathOf(set.name)), wholePathOf(set.name));
    }
    return around.value_or("/").parent_path();
}

void checkPackable(const SourceSet& set, const Progress& progress)
{
    const auto refuse = [&](std::string_view cause) { throw Error(printable(fmt::format("{}: {}", set.name, cause))); };
    if (set.sources.empty())
        refuse(set.unread.empty() ? set.whyEmpty : set.unread[0].example);
    if (set.sources[0]->stamp() && holdsRecordedRuns(set, progress))
        refuse("a pack holds captures, and these are recorded runs of a benchmark. Send them as they are");
}

} // namespace

PackInputs findPackInputs(const Paths& paths, const std::filesystem::path& output, Progress& progress)
{
    std::vector<SourceSet> sets = sourcesAtEach(paths, progress);
    const std::filesystem::path wholeOutput = wholePathOf(output);
    const auto isOutput = [&](const std::string& name) {
        return sharedFolder(wholePathOf(name), wholeOutput) == wholeOutput;
    };
    for (SourceSet& set : sets) {
        std::erase_if(set.sources,
                      [&](const std::shared_ptr<const Source>& source) { return isOutput(source->name()); });
        std::erase_if(set.unread, [&](const Problem& problem) { return isOutput(problem.file); });
        checkPackable(set, progress);
    }

    const std::filesystem::path root = rootOfNames(sets);
    const auto nameInPack = [&](const std::string& name) {
        return wholePathOf(name).lexically_relative(root).string();
    };
    PackInputs inputs;
    std::set<std::string> seen;
    for (const SourceSet& set : sets) {
        for (const std::shared_ptr<const Source>& source : set.sources) {
            PackedFile file{.name = nameInPack(source->name()), .wasInFolder = set.isFolder};
            if (const std::optional<FileStamp> stamp = source->stamp())
                file.setStamp(*stamp);
            if (seen.insert(file.name).second)
                inputs.files.push_back({source, std::move(file)});
        }
        for (const Problem& problem : set.unread)
            inputs.unread.emplace_back(problem).file = nameInPack(problem.file);
    }
    return inputs;
}

} // namespace ringfire
