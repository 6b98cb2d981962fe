#include "core/io/event_list.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/json_repair.h"
#include "core/io/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

namespace ringfire {
namespace {

constexpr std::size_t kMostTrailerBytes = std::size_t{16} << 20;
constexpr std::size_t kExampleBytes = 80;

/// Just past the `}` of a `}, {` that ends at `brace`, or kNowhere.
std::size_t endBefore(std::string_view text, std::size_t brace)
{
    const std::string_view before = text.substr(0, brace);
    const std::size_t comma = before.find_last_not_of(" \t\r\n");
    if (comma == kNowhere || comma == 0 || text[comma] != ',')
        return kNowhere;
    const std::size_t closer = before.find_last_not_of(" \t\r\n", comma - 1);
    return closer != kNowhere && text[closer] == '}' ? closer + 1 : kNowhere;
}

/// The last place that looks like the end of an event.
std::size_t guessCut(std::string_view text)
{
    std::size_t betweenAnyObjects = kNowhere;
    for (std::size_t brace = text.rfind('{'); brace != kNowhere && brace > 0; brace = text.rfind('{', brace - 1)) {
        const std::size_t end = endBefore(text, brace);
        if (end != kNowhere && opensTraceEvent(text, brace))
            return end;
        if (betweenAnyObjects == kNowhere)
            betweenAnyObjects = end;
    }
    return std::min(betweenAnyObjects, text.size());
}

std::size_t skipSeparators(std::string_view text, std::size_t at)
{
    return std::min(text.find_first_not_of(" \t\r\n,", at), text.size());
}

std::size_t nextEvent(std::string_view text, std::size_t after)
{
    std::size_t brace = text.find('{', after + 1);
    while (brace != kNowhere && (!opensTraceEvent(text, brace) || trimmed(text.substr(0, brace)).ends_with(':')))
        brace = text.find('{', brace + 1);
    return brace;
}

/// How far the reading of some text got.
struct Reading {
    std::size_t consumed = 0;
    bool closedList = false;
    ProblemLog problems;
};

Reading repairAndParse(std::string_view text, std::uint64_t offset, EventChunkParser& parser)
{
    Reading reading;
    std::string json = "[";
    std::vector<std::uint64_t> offsets;
    std::size_t at = skipSeparators(text, 0);
    for (; at < text.size() && text[at] != ']'; at = skipSeparators(text, at)) {
        const RepairedObject event = text[at] == '{' ? repairObject(text, at, Expect::TraceEvent) : RepairedObject();
        if (event.outcome == RepairedObject::Outcome::Read) {
            json.append(offsets.empty() ? "" : ",").append(event.json);
            offsets.push_back(offset + at);
            for (const auto& fixed : event.fixedStrings)
                reading.problems.report(ProblemKind::RepairedString, Place::byte(offset + fixed.offset), fixed.text);
            at = event.end;
            continue;
        }
        const std::size_t next = event.outcome == RepairedObject::Outcome::Unreadable ? nextEvent(text, at) : kNowhere;
        if (next == kNowhere)
            break;
        reading.problems.report(ProblemKind::UnreadableEvent, Place::byte(offset + at),
                                trimmed(text.substr(at, std::min(next - at, kExampleBytes))));
        at = next;
    }
    reading.closedList = at < text.size() && text[at] == ']';
    reading.consumed = at + (reading.closedList ? 1 : 0);

    const std::size_t size = json.append("]").size();
    json.append(kChunkPadding, ' ');
    if (!parser.parse({std::string_view(json).substr(0, size), offset, offsets}))
        throw Error(fmt::format("byte {}: the events from here on are damaged beyond repair", offset));
    return reading;
}

/// A stretch of the file, with a spare byte on each side for brackets.
class Chunk {
public:
    std::size_t ticket = 0;
    std::uint64_t offset = 0;
    bool isLast = false;

    /// Takes `carried` and the next bytes of the file, and leaves in `carried` what follows the cut.
    void fill(InputFile& input, std::size_t bytes, std::string& carried)
    {
        m_buffer.resize(std::max(m_buffer.size(), 2 + carried.size() + bytes + kChunkPadding));
        offset = input.position() - carried.size();
        carried.copy(&m_buffer[1], carried.size());
        const std::size_t got = input.read({&m_buffer[1 + carried.size()], bytes});
        m_size = carried.size() + got;
        isLast = got == 0;
        const std::size_t cut = isLast ? m_size : guessCut(text());
        carried = text().substr(cut);
        m_size = cut;
    }

    [[nodiscard]] std::string_view text() const { return {&m_buffer[1], m_size}; }

    /// Reads the chunk on the guess that it starts between two events.
    Reading parseWith(EventChunkParser& parser)
    {
        const std::size_t first = skipSeparators(text(), 0);
        const char before = std::exchange(m_buffer[first], '[');
        m_buffer[1 + m_size] = ']';
        const bool valid = parser.parse({{&m_buffer[first], m_size - first + 2}, offset + first - 1, {}});
        m_buffer[first] = before;
        return valid ? Reading{m_size, false, {}} : repairAndParse(text(), offset, parser);
    }

private:
    std::string m_buffer;
    std::size_t m_size = 0;
};

class ListReader {
public:
    ListReader(InputFile& input, std::size_t chunkBytes, ProblemLog& problems)
        : m_input(input)
        , m_chunkBytes(chunkBytes)
        , m_problems(problems)
    {
    }

    void work(EventChunkParser& parser)
    {
        try {
            for (Chunk chunk; take(chunk);) {
                const std::optional<Reading> guess = readAhead(chunk, parser);
                std::unique_lock lock(m_commitMutex);
                m_turnChanged.wait(lock, [&] { return m_turn == chunk.ticket || m_failed; });
                if (m_failed)
                    return;
                commit(chunk, guess, parser);
                ++m_turn;
                m_turnChanged.notify_all();
            }
        } catch (...) {
            const std::scoped_lock lock(m_commitMutex);
            m_failed = true;
            m_turnChanged.notify_all();
            throw;
        }
    }

    std::string finish() &&
    {
        if (m_closed)
            return std::move(m_unread);
        m_problems.report(ProblemKind::Truncated, Place::byte(m_input.position() - m_unread.size()));
        return {};
    }

private:
    bool take(Chunk& chunk)
    {
        const std::scoped_lock lock(m_readMutex);
        if (m_atEnd)
            return false;
        chunk.fill(m_input, m_chunkBytes, m_carried);
        chunk.ticket = m_tickets++;
        m_atEnd = chunk.isLast;
        return true;
    }

    /// An error here may only mean that the guess was wrong. If not, it comes again in commit().
    std::optional<Reading> readAhead(Chunk& chunk, EventChunkParser& parser) const
    {
        try {
            return m_closed ? std::nullopt : std::optional(chunk.parseWith(parser));
        } catch (const Error&) {
            return std::nullopt;
        }
    }

    void commit(const Chunk& chunk, const std::optional<Reading>& guess, EventChunkParser& parser)
    {
        if (m_closed) {
            if (m_unread.size() < kMostTrailerBytes)
                m_unread += chunk.text();
        } else if (guess && m_unread.empty()) {
            accept(*guess, chunk.text(), parser);
        } else {
            const std::uint64_t offset = chunk.offset - m_unread.size();
            m_unread += chunk.text();
            // Waiting for twice the text keeps the time linear when one event spans many chunks.
            if (chunk.isLast || m_unread.size() >= m_retryAtSize)
                accept(repairAndParse(m_unread, offset, parser), m_unread, parser);
        }
    }

    void accept(const Reading& reading, std::string_view text, EventChunkParser& parser)
    {
        parser.commit();
        m_problems.append(reading.problems);
        m_closed = reading.closedList;
        m_unread = std::string(text.substr(reading.consumed));
        m_retryAtSize = std::min(2 * m_unread.size(), limits::kEventBytes.most + 1);
        if (!m_closed)
            limits::kEventBytes.check(m_unread.size());
    }

    InputFile& m_input;
    std::size_t m_chunkBytes;
    ProblemLog& m_problems;

    std::mutex m_readMutex;
    std::string m_carried;
    std::size_t m_tickets = 0;
    bool m_atEnd = false;

    std::mutex m_commitMutex;
    std::condition_variable m_turnChanged;
    std::size_t m_turn = 0;
    bool m_failed = false;
    std::atomic<bool> m_closed = false;
    std::string m_unread; ///< an unfinished event or, once the list is closed, the trailer
    std::size_t m_retryAtSize = 0;
};

} // namespace

std::string readEventList(InputFile& input, const ChunkOptions& options,
                          const std::function<std::unique_ptr<EventChunkParser>()>& makeParser, ProblemLog& problems)
{
    ListReader reader(input, options.chunkBytes, problems);
    parallelFor(options.threads, options.threads, [&](std::size_t) { reader.work(*makeParser()); });
    return std::move(reader).finish();
}

} // namespace ringfire
