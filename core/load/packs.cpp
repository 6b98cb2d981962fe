#include "core/load/packs.h"

#include "core/base/text.h"
#include "core/base/word_lists.h"
#include "core/import/pack/packed_source.h"

#include <fmt/core.h>

#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <set>

namespace ringfire {
namespace {

using PackReaders = std::vector<std::shared_ptr<const PackReader>>;

/// A name in a pack may be any text, and must not lead out of it.
std::string nameBeneath(const std::string& folder, std::string_view name)
{
    std::string whole = folder;
    for (const std::string_view part : split(name, '/')) {
        if (!part.empty() && part != "." && part != "..")
            whole += fmt::format("{}{}", whole.empty() || whole.ends_with('/') ? "" : "/", part);
    }
    return whole;
}

/// Each part of a job stays open, and there may be thousands.
void allowOpenFiles(std::size_t packs)
{
    constexpr rlim_t kSpareFiles = 32;
    rlimit files{};
    if (packs < 2 || ::getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    if (packs + kSpareFiles > files.rlim_max)
        throw Error(fmt::format("there are {} packs or parts, and this process may open only {} files (ulimit -Hn). "
                                "Raise that limit, or pack with fewer tasks",
                                packs, files.rlim_max));
}

void addUnreadOf(const PackReader& pack, const std::string& folder, SourceSet& set)
{
    for (Problem problem : pack.contents().unread) {
        problem.file = nameBeneath(folder, problem.file);
        set.unread.push_back(std::move(problem));
    }
}

/// Puts the parts of one folder together.
class PartJoiner {
public:
    PartJoiner(const PackReaders& parts, std::string folder)
        : m_folder(std::move(folder))
    {
        for (const std::shared_ptr<const PackReader>& part : parts) {
            const PackPart& own = *part->contents().part;
            m_nodeCount = std::max(m_nodeCount, own.nodes);
            std::shared_ptr<const PackReader>& fullest = m_fullestByNode.try_emplace(own.node, part).first->second;
            if (own.fileCount > fullest->contents().part->fileCount)
                fullest = part;
            for (std::size_t file = 0; file < part->contents().files.size(); ++file)
                addFile(own.node, {part, file});
        }
    }

    void addTo(SourceSet& set) const
    {
        const auto before = std::ssize(set.sources);
        for (const auto& [name, byNode] : m_files) {
            for (const auto& [node, member] : byNode) {
                // Nodes may give their own files the same names.
                const std::string folder = byNode.size() > 1 ? nameBeneath(m_folder, node) : m_folder;
                set.sources.push_back(
                    std::make_shared<PackedSource>(member.part, member.file, nameBeneath(folder, name)));
            }
        }
        std::ranges::sort(set.sources.begin() + before, set.sources.end(), naturalLess, &Source::name);
        for (const auto& [node, part] : m_fullestByNode)
            addUnreadOf(*part, m_folder, set);
        if (const std::string missing = describeMissing(); !missing.empty())
            set.unread.push_back(
                {ProblemKind::MissingParts, m_folder, 1, {}, missing + ". Run the same pack command again"});
    }

private:
    struct Member {
        std::shared_ptr<const PackReader> part;
        std::size_t file = 0;

        [[nodiscard]] const PackedFile& entry() const { return part->contents().files[file]; }
    };

    /// A log that has grown is packed again, and so is a file that could not be read.
    void addFile(const std::string& node, const Member& member)
    {
        Member& newest = m_files[member.entry().name].try_emplace(node, member).first->second;
        const auto worth = [](const PackedFile& file) {
            return std::pair(file.written, file.refusal == FileRefusal::None);
        };
        if (worth(member.entry()) > worth(newest.entry()))
            newest = member;
    }

    [[nodiscard]] std::string describeMissing() const
    {
        std::vector<std::string> files;
        for (const auto& [node, part] : m_fullestByNode) {
            for (const std::string& name : part->namesOfAllFiles()) {
                const auto packed = m_files.find(name);
                if (packed == m_files.end() || !packed->second.contains(node))
                    files.push_back(node.empty() ? name : fmt::format("{} on {}", name, node));
            }
        }
        std::vector<std::string> gaps;
        if (!files.empty())
            gaps.push_back("no part holds " + listInWords(files));
        if (m_fullestByNode.size() < m_nodeCount)
            gaps.push_back(fmt::format("only {} of {} nodes wrote any", m_fullestByNode.size(), m_nodeCount));
        return join(gaps, ", and ");
    }

    std::string m_folder;
    std::size_t m_nodeCount = 0;
    std::map<std::string, std::shared_ptr<const PackReader>> m_fullestByNode; ///< the part that knows of the most files
    std::map<std::string, std::map<std::string, Member>> m_files; ///< by name and node
};

} // namespace

bool hasPackName(std::string_view name)
{
    return name.ends_with(kPackEnding);
}

std::string nameWithPack(const Capture& capture)
{
    for (const std::string_view part : split(capture.ranks.at(0).file, '/')) {
        if (hasPackName(part) && !contains(capture.name, printable(part)))
            return fmt::format("{} in {}", capture.name, printable(part));
    }
    return capture.name;
}

void addPackedFiles(const std::vector<std::shared_ptr<const Source>>& packs, SourceSet& set, const Progress& progress)
{
    allowOpenFiles(packs.size());
    std::map<std::string, PackReaders> partsByFolder;
    for (const std::shared_ptr<const Source>& source : packs) {
        progress.throwIfCancelled();
        std::shared_ptr<const PackReader> pack;
        try {
            pack = std::make_shared<const PackReader>(source);
        } catch (const Error& error) {
            set.unread.push_back({ProblemKind::RefusedFile, source->name(), 1, {}, error.what()});
            continue;
        }
        if (pack->contents().part) {
            partsByFolder[std::filesystem::path(source->name()).parent_path().string()].push_back(pack);
            continue;
        }
        const std::vector<PackedFile>& files = pack->contents().files;
        for (std::size_t file = 0; file < files.size(); ++file)
            set.sources.push_back(
                std::make_shared<PackedSource>(pack, file, nameBeneath(pack->name(), files[file].name)));
        addUnreadOf(*pack, pack->name(), set);
    }
    for (const auto& [folder, parts] : partsByFolder)
        PartJoiner(parts, folder).addTo(set);
}

} // namespace ringfire
