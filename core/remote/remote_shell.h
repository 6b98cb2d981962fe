#pragma once

#include "core/base/progress.h"
#include "core/io/descriptor.h"

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ringfire {

/// One word for sh, whatever it holds.
std::string quotedForShell(std::string_view text);

/// An sh on another host, started by the user's own ssh. Its commands come on its input, so that the user's login
/// shell, whichever that is, never sees a path. Every wait ends when the work is cancelled. Errors name no host.
class RemoteShell {
public:
    /// `takesLine` sees each line of errors, and says whether it was only meant for it.
    RemoteShell(const std::string& host, const Progress& progress, std::function<bool(std::string_view)> takesLine);
    RemoteShell(const RemoteShell&) = delete;
    RemoteShell& operator=(const RemoteShell&) = delete;
    /// Ends ssh, if it still runs.
    ~RemoteShell();

    void send(std::string_view commands);
    /// The shell ends once it has run what was sent.
    void closeInput();
    /// At least one byte of output, or none at its end.
    std::size_t read(std::span<char> out);
    /// The output up to the next NUL. Throws if it ends first, or is longer than any path.
    std::string readField();
    /// Waits for the end, and throws unless all went well.
    void finish();
    /// Waits for the end, and throws an Error with what ssh or the last command said.
    [[noreturn]] void fail();
    void forgetErrors() { m_errors.clear(); }

private:
    /// Waits until a descriptor is ready, and reads errors meanwhile.
    void await(const Descriptor& descriptor, short event);
    void readErrors();
    /// False at the end of the output.
    bool fill();
    int exitStatus();

    const Progress& m_progress;
    std::function<bool(std::string_view)> m_takesLine;
    std::optional<Descriptor> m_input, m_output, m_errorStream;
    pid_t m_process = 0;
    std::optional<int> m_status;
    std::string m_received;
    std::string_view m_unread; ///< of that
    std::string m_openLine;
    std::vector<std::string> m_errors; ///< the last few lines
};

} // namespace ringfire
