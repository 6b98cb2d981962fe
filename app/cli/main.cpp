#include "app/cli/command.h"

#include "app/help_format.h"
#include "core/base/memory_guard.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace {

constexpr const char* kOutOfMemory = "there is not enough memory. Open fewer ranks, or record fewer steps\n";

/// Freeing a JSON document takes memory itself, and a destructor cannot pass the failure on.
[[noreturn]] void endUncaught()
{
    try {
        if (const std::exception_ptr failure = std::current_exception())
            std::rethrow_exception(failure);
    } catch (const std::bad_alloc&) {
        std::fputs(kOutOfMemory, stderr);
        std::_Exit(ringfire::cli::Failed);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    std::abort();
}

/// A file that took the number of a closed stream would get what is meant for that stream.
void occupyClosedStreams()
{
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(stream, F_GETFD) < 0)
            ::open("/dev/null", O_RDONLY);
    }
}

int run(int argc, char** argv)
{
    using namespace ringfire::cli;
    CLI::App app("Ringfire without the window: what to fix in a PyTorch job, and what it would gain.", "ringfire-cli");
    ringfire::keepFootersAsWritten(app);
    app.set_version_flag("--version", "ringfire-cli " RINGFIRE_VERSION);
    app.require_subcommand(1);
    addAdvise(app);
    addPath(app);
    addSummary(app);
    addExplain(app);
    addFlame(app);
    addOperators(app);
    addCollectives(app);
    addSteps(app);
    addMemory(app);
    addDiff(app);
    addPack(app);
    addReport(app);
    addSql(app);
    addRules(app);
    addRuns(app);
    addPlan(app);
    addCompare(app);
    addHosts(app);
    addTune(app);
    app.footer("Exit status: 0 done, 1 refused or failed, 2 wrong usage, 3 a check such as --fail-above or --strict "
               "failed.\n\n"
               "Example:\n  ringfire-cli advise traces/");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? Done : WrongUsage;
    } catch (const CheckDidNotHold&) {
        return CheckFailed;
    }
    return Done;
}

} // namespace

int main(int argc, char** argv)
{
    // Past `ulimit -f`, a write then fails as on a full disk, and does not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    ringfire::removeScratchFilesOnSignals();
    occupyClosedStreams();
    ringfire::fitHeapToAddressSpace();
    std::set_terminate(endUncaught);
    try {
        ringfire::checkMemoryBudget();
        const ringfire::MemoryGuard guard;
        return run(argc, argv);
    } catch (const std::bad_alloc&) {
        std::fputs(kOutOfMemory, stderr);
    } catch (const std::exception& error) {
        // With no prefix, FILE:LINE:COLUMN starts the line, where editors and CI look for it.
        std::fprintf(stderr, "%s\n", error.what());
    }
    return ringfire::cli::Failed;
}
