#include "core/import/logs/stack_dump_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/import/logs/log_text.h"
#include "core/io/bounded_text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace ringfire {
namespace {

std::string dumpedText(std::string_view text)
{
    constexpr std::size_t kLongestKept = 300;
    return toUtf8(text.substr(0, kLongestKept));
}

std::uint32_t lineNumberOf(std::optional<std::int64_t> number)
{
    return number > 0 && number <= INT32_MAX ? static_cast<std::uint32_t>(*number) : 0;
}

void addDumpedFrame(DumpedFrame frame, DumpedThread& thread, LogRecords& out)
{
    out.countRecord();
    limits::kStackDepth.check(thread.frames.size() + 1);
    thread.frames.push_back(std::move(frame));
}

std::string textInJson(const nlohmann::json& object, const char* key)
{
    const auto found = object.find(key);
    return found != object.end() && found->is_string() ? dumpedText(found->get_ref<const std::string&>()) : "";
}

std::optional<std::int64_t> numberInJson(const nlohmann::json& object, const char* key)
{
    const auto found = object.find(key);
    if (found == object.end() || !(found->is_number() || found->is_string()))
        return std::nullopt;
    return leadingNumber(found->is_string() ? found->get<std::string>() : found->dump());
}

void addThreadsInJson(const nlohmann::json& threads, LogRecords& out)
{
    std::map<std::optional<std::int64_t>, std::size_t> byPid;
    for (const nlohmann::json& written : threads) {
        const auto frames = written.find("frames");
        if (frames == written.end() || !frames->is_array())
            continue;
        out.countRecord();
        const std::optional<std::int64_t> pid = numberInJson(written, "pid");
        const auto [entry, isNew] = byPid.try_emplace(pid, out.dumps.size());
        if (isNew)
            out.dumps.push_back({{.file = *out.file, .pid = pid}});
        DumpedThread thread{textInJson(written, "thread_name"), numberInJson(written, "os_thread_id")};
        for (const nlohmann::json& frame : *frames) {
            const std::string shortFile = textInJson(frame, "short_filename");
            addDumpedFrame({textInJson(frame, "name"), shortFile.empty() ? textInJson(frame, "filename") : shortFile,
                            lineNumberOf(numberInJson(frame, "line"))},
                           thread, out);
        }
        // The text has the threads in the opposite order.
        std::vector<DumpedThread>& own = out.dumps[entry->second].threads;
        own.push_back(std::move(thread));
    }
    for (const auto& [pid, index] : byPid)
        std::ranges::reverse(out.dumps[index].threads);
}

} // namespace

void StackDumpReader::read(std::string_view line)
{
    const std::string_view fromPid = textAfter(line, "Process ");
    const bool mayBeThread = contains(line, "Thread ");
    if (m_openThreads == 0 && fromPid.empty() && !mayBeThread)
        return;
    const std::string_view label = labelOfLine(line);
    if (mayBeThread && readThread(line, label))
        return;
    const std::string_view digits = leadingWord(fromPid);
    const std::optional<std::int64_t> pid = parseInteger<std::int64_t>(digits);
    const auto reading = m_readings.find(label);
    if (pid && fromPid.substr(digits.size()).starts_with(':') && !contains(line, "Parent Process ")) {
        if (reading == m_readings.end())
            m_out.countRecord();
        else if (reading->second.isInThread)
            --m_openThreads;
        m_readings[std::string(label)] = {pid};
    } else if (reading != m_readings.end() && reading->second.isInThread) {
        readFrame(line, reading->second);
    }
}

/// `Thread 7338 (idle): "MainThread"`.
bool StackDumpReader::readThread(std::string_view line, std::string_view label)
{
    const std::size_t margin = line.find("Thread ");
    const std::string_view fromId = textAfter(line, "Thread ");
    const std::string_view id = leadingWord(fromId);
    const std::string_view status = trimmed(fromId.substr(id.size()));
    if (id.empty() || !(status.starts_with("(idle)") || status.starts_with("(active")))
        return false;
    m_out.countRecord();
    Reading& reading = m_readings[std::string(label)];
    const std::string_view name = textAfter(status, "\"");
    DumpedThread thread{dumpedText(name.substr(0, name.rfind('"'))), parseInteger<std::int64_t>(id)};
    // The lines that name the process may have been cut away.
    const bool startsAnother =
        reading.process && thread.name == "MainThread" && m_out.dumps[*reading.process].threads[0].name == "MainThread";
    if (!reading.process || startsAnother) {
        m_out.dumps.push_back(
            {{.file = *m_out.file, .pid = startsAnother ? std::nullopt : reading.pid}, dumpedText(label)});
        reading.process = m_out.dumps.size() - 1;
    }
    m_out.dumps[*reading.process].threads.push_back(std::move(thread));
    reading.margin = margin;
    m_openThreads += std::exchange(reading.isInThread, true) ? 0 : 1;
    return true;
}

/// "    step (train.py:42)".
void StackDumpReader::readFrame(std::string_view line, Reading& reading)
{
    const std::string_view text = trimmed(line.substr(std::min(reading.margin, line.size())));
    const bool isOfLocals = text.substr(leadingWord(text).size()).starts_with(": ") || text.ends_with(':');
    if (text.empty() || isOfLocals)
        return;
    const std::size_t open = text.rfind(" (");
    if (open == std::string_view::npos || !text.ends_with(')') || !isSpace(line[reading.margin])) {
        reading.isInThread = false;
        --m_openThreads;
        return;
    }
    const std::string_view place = text.substr(open + 2, text.size() - open - 3);
    const std::size_t colon = place.rfind(':');
    const auto number = colon == std::string_view::npos ? std::nullopt : parseInteger<int>(place.substr(colon + 1));
    addDumpedFrame(
        {dumpedText(text.substr(0, open)), dumpedText(number ? place.substr(0, colon) : place), lineNumberOf(number)},
        m_out.dumps[*reading.process].threads.back(), m_out);
}

bool looksLikeStackDumpJson(std::string_view head)
{
    return trimmed(head).starts_with('[') && trimmed(trimmed(head).substr(1)).starts_with('{')
        && contains(head, "\"owns_gil\"") && contains(head, "\"frames\"");
}

void readStackDumpJson(const std::string& text, LogRecords& out)
{
    checkJsonNesting(text);
    std::istringstream stream(toUtf8(text));
    for (std::streamoff start = 0; !(stream >> std::ws).eof();) {
        start = stream.tellg();
        nlohmann::json threads;
        try {
            stream >> threads;
        } catch (const nlohmann::json::exception&) {
            throw Error(fmt::format("byte {}: the dump of py-spy that starts here is cut short, or is not valid JSON. "
                                    "Dump it again",
                                    start));
        }
        addThreadsInJson(threads, out);
    }
}

} // namespace ringfire
