#include "core/remote/remote_copy.h"

#include "core/base/text.h"
#include "core/import/pack/pack_contents.h"
#include "core/io/archive_reader.h"
#include "core/io/atomic_file.h"
#include "core/remote/remote_cache.h"
#include "core/remote/remote_shell.h"

#include <re2/re2.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::size_t kFetchedBlockBytes = std::size_t{256} << 10;

/// Checkpoints and data sets often lie beside a job's traces, and are far larger.
bool hasNameOfTensors(const RemoteFile& file)
{
    static const RE2 kEnding(R"((?i)\.(?:pth?|ckpt|safetensors|distcp|bin|idx|npy|npz|h5|parquet|arrow|onnx|gguf)$)",
                             RE2::Latin1);
    return RE2::PartialMatch(file.name, kEnding);
}

/// What a shell has yet to print, as a file that can be read once.
class ShellOutput final : public Source {
public:
    explicit ShellOutput(RemoteShell& shell)
        : m_shell(shell)
    {
    }

    [[nodiscard]] std::string name() const override { return {}; }
    [[nodiscard]] std::unique_ptr<ByteSource> open() const override { return std::make_unique<Reader>(m_shell); }
    [[nodiscard]] std::optional<FileStamp> stamp() const override { return std::nullopt; }

private:
    struct Reader final : ByteSource {
        explicit Reader(RemoteShell& own)
            : shell(own)
        {
        }
        std::size_t read(std::span<char> out) override { return shell.read(out); }

        RemoteShell& shell;
    };

    RemoteShell& m_shell;
};

class RemoteFetcher {
public:
    RemoteFetcher(const RemotePath& remote, Progress& progress)
        : m_host(remote.host)
        , m_progress(progress)
        , m_readBefore(progress.bytesRead)
        , m_totalBefore(progress.bytesTotal)
        , m_shell(remote.host, progress, std::bind_front(&RemoteFetcher::takeProgressLine, this))
        , m_listing(list(remote.path))
        , m_cache(remote.host, m_listing)
    {
    }

    RemoteCopy fetch()
    {
        RemoteCopy copy{.isFolder = m_listing.isFolder};
        std::vector<RemoteFile> wanted = m_listing.files;
        if (m_listing.isFolder)
            std::erase_if(wanted, hasNameOfTensors);
        std::vector<RemoteFile> lacking = wanted;
        std::erase_if(lacking, [&](const RemoteFile& file) { return exists(m_cache.pathOf(file)); });

        const bool arePacks =
            std::ranges::all_of(wanted, [](const auto& file) { return file.name.ends_with(kPackEnding); });
        if (exists(m_cache.pathOfPack()) || (!lacking.empty() && !arePacks && fetchPack())) {
            copy.pack =
                cachedSource(m_cache.pathOfPack(), nameOf(std::filesystem::path(m_listing.folder).parent_path()));
        } else {
            fetchFiles(lacking);
            for (const RemoteFile& file : wanted)
                copy.files.push_back(cachedSource(m_cache.pathOf(file), nameOf(file.name)));
            copy.unread = problemsOfListing();
        }
        m_shell.finish();
        showProgress(0, 0);
        return copy;
    }

private:
    RemoteListing list(const std::string& path)
    {
        m_shell.send(commandsToList(path));
        RemoteListing listing = readListing([this] { return m_shell.readField(); });
        m_shell.forgetErrors();
        return listing;
    }

    [[nodiscard]] std::string nameOf(const std::filesystem::path& path) const
    {
        return m_host + ':' + (m_listing.folder / path).lexically_normal().string();
    }

    [[nodiscard]] std::vector<Problem> problemsOfListing() const
    {
        std::vector<Problem> problems;
        problems.reserve(m_listing.unreadable.size() + 1);
        for (const std::string& name : m_listing.unreadable)
            problems.push_back({ProblemKind::RefusedFile, nameOf(name), 1, {}, "it cannot be read on the host"});
        const auto tensors = std::ranges::find_if(m_listing.files, hasNameOfTensors);
        if (m_listing.isFolder && tensors != m_listing.files.end()) {
            const auto count = static_cast<std::size_t>(std::ranges::count_if(m_listing.files, hasNameOfTensors));
            problems.push_back({ProblemKind::SkippedFile,
                                nameOf(tensors->name),
                                count,
                                {},
                                "files that are named like weights or data are not copied"});
        }
        return problems;
    }

    void showProgress(std::uint64_t read, std::uint64_t total)
    {
        m_progress.bytesRead = m_readBefore + read;
        m_progress.bytesTotal = m_totalBefore + total;
    }

    bool takeProgressLine(std::string_view line)
    {
        static const RE2 kLine(std::string(kProgressWord) + R"((\d+) (\d+))");
        std::uint64_t read = 0;
        std::uint64_t total = 0;
        if (!RE2::FullMatch(std::string(line), kLine, &read, &total))
            return false;
        showProgress(read, total);
        return true;
    }

    /// False if the host has no Ringfire, or one that cannot pack these files.
    bool fetchPack()
    {
        // A pack has a NUL after its first words too.
        constexpr std::string_view kNoPack = "no pack";
        const std::string path = m_listing.isFolder ? "." : m_listing.files[0].name;
        m_shell.send("ringfire-cli pack --progress -o - -- " + quotedForShell(path) + " </dev/null && exit; printf '"
                     + std::string(kNoPack) + "\\0'; false\n");
        const std::string start = m_shell.readField();
        if (start.ends_with(kNoPack)) {
            m_shell.forgetErrors();
            m_shell.send("true\n");
            return false;
        }
        m_shell.closeInput();
        streamFileAtomically(m_cache.pathOfPack(), [&](const TextSink& sink) {
            sink(start + '\0');
            std::string block(kFetchedBlockBytes, '\0');
            while (const std::size_t count = m_shell.read(block))
                sink(std::string_view(block).substr(0, count));
            m_shell.finish();
        });
        return true;
    }

    void fetchFiles(const std::vector<RemoteFile>& files)
    {
        if (files.empty())
            return;
        std::string names;
        std::uint64_t total = 0;
        for (const RemoteFile& file : files) {
            names += ' ' + quotedForShell(file.name);
            total += file.size;
        }
        showProgress(0, total);
        m_shell.send(
            "printf '%s\\0'" + names
            + " | TAR_OPTIONS= tar -c -h --hard-dereference --format=gnu --no-unquote --null -T - -f - | gzip -1\n");
        m_shell.closeInput();

        Progress uncounted;
        InputFile input(std::make_shared<ShellOutput>(m_shell), uncounted);
        ArchiveReader archive(input);
        for (const RemoteFile& file : files)
            receiveFile(archive, file);
        // The checksum of all of it comes last.
        while (const std::size_t count = input.peek(kFetchedBlockBytes).size())
            input.skip(count);
        if (!input.damage().empty())
            m_shell.fail();
    }

    /// Those that arrived whole stay in the cache, so that a second try goes on from there.
    void receiveFile(ArchiveReader& archive, const RemoteFile& file)
    {
        const std::optional<ArchiveMember> member = archive.next();
        if (!member || member->name != file.name)
            m_shell.fail();
        streamFileAtomically(m_cache.pathOf(file), [&](const TextSink& sink) {
            std::string block(kFetchedBlockBytes, '\0');
            std::uint64_t size = 0;
            while (const std::size_t count = archive.read(block)) {
                sink(std::string_view(block).substr(0, count));
                size += count;
                m_progress.bytesRead += count;
            }
            m_progress.throwIfCancelled();
            if (!archive.takeDamage().empty() || size != member->size)
                m_shell.fail();
        });
    }

    std::string m_host;
    Progress& m_progress;
    std::uint64_t m_readBefore;
    std::uint64_t m_totalBefore;
    RemoteShell m_shell;
    RemoteListing m_listing;
    RemoteCache m_cache;
};

} // namespace

RemoteCopy fetchRemote(const RemotePath& remote, Progress& progress)
{
    return RemoteFetcher(remote, progress).fetch();
}

} // namespace ringfire
