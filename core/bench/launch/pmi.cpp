#include "core/bench/launch/pmi.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/bench/meet/sockets.h"
#include "core/bench/meet/wire.h"
#include "core/bench/watch.h"

#include <fmt/core.h>

namespace ringfire::bench {

std::string broadcastByPmi(int socket, int rank, const std::string& word, Nanos timeout)
{
    constexpr std::size_t kLongestAnswer = 4096;
    const Nanos start = steadyNow();
    const auto ask = [&](const std::string& command) {
        std::string line = "cmd=" + command + '\n';
        std::string answer;
        bool isOpen = sendSome(socket, line);
        while (isOpen && !answer.ends_with('\n') && answer.size() < kLongestAnswer && steadyNow() - start < timeout)
            isOpen = receiveSome(socket, answer, 100);
        const std::string_view code = valueOfWord(answer, "rc");
        if (!answer.ends_with('\n') || (!code.empty() && code != "0"))
            throw Error(fmt::format("mpiexec {} \"{}\". Say where the ranks meet with --address or --meet",
                                    answer.empty() ? "did not answer" : "refused",
                                    command.substr(0, command.find(' '))));
        return answer;
    };
    ask("init pmi_version=1 pmi_subversion=1");
    const std::string key = fmt::format("kvsname={} key=ringfire", valueOfWord(ask("get_my_kvsname"), "kvsname"));
    if (rank == 0)
        ask(fmt::format("put {} value={}", key, word));
    ask("barrier_in");
    std::string value(valueOfWord(ask("get " + key), "value"));
    ask("finalize");
    return value;
}

} // namespace ringfire::bench
