#include "core/remote/remote_shell.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace ringfire {
namespace {

constexpr int kMillisecondsBetweenLooks = 20;
constexpr int kSshFailed = 255;

[[noreturn]] void refuseSsh(int error)
{
    throw Error("ssh cannot be started: " + std::generic_category().message(error));
}

/// A socket, unlike a pipe, can be written to without a signal if its reader has gone.
void connectEnds(std::optional<Descriptor>& ours, std::optional<Descriptor>& theirs)
{
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        refuseSsh(errno);
    ours.emplace(ends[0]);
    theirs.emplace(ends[1]);
}

std::vector<std::string> sshArgumentsFor(const std::string& host)
{
    // What a user's configuration has for sessions at a terminal would get in the way, as it would for scp.
    return {"ssh",
            "-T",
            "-x",
            "-oRemoteCommand=none",
            "-oClearAllForwardings=yes",
            "-oPermitLocalCommand=no",
            "-oServerAliveInterval=15",
            "--",
            replaceAll(replaceAll(host, "[", ""), "]", ""),
            "exec sh"};
}

} // namespace

std::string quotedForShell(std::string_view text)
{
    return '\'' + replaceAll(text, "'", R"('\'')") + '\'';
}

RemoteShell::RemoteShell(const std::string& host, const Progress& progress,
                         std::function<bool(std::string_view)> takesLine)
    : m_progress(progress)
    , m_takesLine(std::move(takesLine))
{
    std::array<std::optional<Descriptor>, 3> streams;
    connectEnds(m_input, streams[STDIN_FILENO]);
    connectEnds(m_output, streams[STDOUT_FILENO]);
    connectEnds(m_errorStream, streams[STDERR_FILENO]);
    std::vector<std::string> words = sshArgumentsFor(host);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        ::posix_spawn_file_actions_adddup2(&actions, streams[stream]->number(), stream);
    const int error = ::posix_spawnp(&m_process, arguments[0], &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        refuseSsh(error);
}

RemoteShell::~RemoteShell()
{
    if (m_status)
        return;
    // With its streams gone, ssh cannot block on them. At a prompt, this signal lets it restore the terminal.
    m_input.reset();
    m_output.reset();
    m_errorStream.reset();
    ::kill(m_process, SIGTERM);
    ::waitpid(m_process, nullptr, 0);
}

void RemoteShell::readErrors()
{
    constexpr std::size_t kMostLines = 3;
    constexpr std::size_t kLongestLine = 400;
    std::array<char, 4096> block{};
    const ssize_t count = ::recv(m_errorStream->number(), block.data(), block.size(), MSG_DONTWAIT);
    if (count == 0)
        m_errorStream->close();
    for (const char c : std::span(block).first(std::max<ssize_t>(count, 0))) {
        if (c != '\n') {
            if (m_openLine.size() < kLongestLine)
                m_openLine += c;
            continue;
        }
        const std::string line(trimmed(std::exchange(m_openLine, {})));
        if (!line.empty() && !m_takesLine(line))
            m_errors.push_back(line);
        if (m_errors.size() > kMostLines)
            m_errors.erase(m_errors.begin());
    }
}

void RemoteShell::await(const Descriptor& descriptor, short event)
{
    for (;;) {
        m_progress.throwIfCancelled();
        std::array<pollfd, 2> watched{{{descriptor.number(), event, 0}, {m_errorStream->number(), POLLIN, 0}}};
        ::poll(watched.data(), watched.size(), kMillisecondsBetweenLooks);
        if (watched[1].revents != 0)
            readErrors();
        if (watched[0].revents != 0)
            return;
    }
}

void RemoteShell::send(std::string_view commands)
{
    while (!commands.empty()) {
        await(*m_input, POLLOUT);
        const ssize_t count = ::send(m_input->number(), commands.data(), commands.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            fail();
        commands.remove_prefix(std::max<ssize_t>(count, 0));
    }
}

void RemoteShell::closeInput()
{
    m_input->close();
}

bool RemoteShell::fill()
{
    m_received.resize(std::size_t{256} << 10);
    while (m_unread.empty()) {
        await(*m_output, POLLIN);
        const ssize_t count = ::recv(m_output->number(), m_received.data(), m_received.size(), MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return false;
        m_unread = std::string_view(m_received).substr(0, std::max<ssize_t>(count, 0));
    }
    return true;
}

std::size_t RemoteShell::read(std::span<char> out)
{
    const std::size_t count = fill() ? m_unread.copy(out.data(), out.size()) : 0;
    m_unread.remove_prefix(count);
    return count;
}

std::string RemoteShell::readField()
{
    constexpr std::size_t kLongestField = std::size_t{1} << 20;
    std::string field;
    while (field.size() < kLongestField) {
        if (!fill())
            fail();
        const std::size_t end = m_unread.find('\0');
        field += m_unread.substr(0, end);
        m_unread.remove_prefix(end == std::string_view::npos ? m_unread.size() : end + 1);
        if (end != std::string_view::npos)
            return field;
    }
    throw Error(
        "the host's reply could not be understood. Check that its login scripts print nothing without a terminal");
}

int RemoteShell::exitStatus()
{
    closeInput();
    while (fill())
        m_unread = {};
    // A master connection that stays behind may keep the stream of errors open, so its end is not waited for.
    for (bool hasErrors = true; !m_status || hasErrors;) {
        m_progress.throwIfCancelled();
        if (int status = 0; !m_status && ::waitpid(m_process, &status, WNOHANG) != 0)
            m_status = WIFEXITED(status) ? WEXITSTATUS(status) : kSshFailed;
        pollfd errors{m_errorStream->number(), POLLIN, 0};
        hasErrors = ::poll(&errors, 1, m_status ? 0 : 1) > 0;
        if (hasErrors)
            readErrors();
    }
    return *m_status;
}

void RemoteShell::finish()
{
    if (exitStatus() != 0)
        fail();
}

void RemoteShell::fail()
{
    const bool hasSshFailed = exitStatus() == kSshFailed;
    std::string said = join(m_errors, " ");
    while (said.ends_with('.'))
        said.pop_back();
    if (hasSshFailed)
        throw Error("the connection failed or was lost" + (said.empty() ? "" : " (" + said + ')'));
    throw Error(said.empty() ? "the host's shell ended before it had sent everything" : said);
}

} // namespace ringfire
