#include "core/runs/log_lines.h"

#include "core/base/text.h"
#include "core/model/recording.h"

#include <re2/re2.h>

namespace ringfire {
namespace {

/// A prefix need not end in a space: "[1,0]<stdout>:" does not.
bool endsField(char c)
{
    return isSpace(c) || c == ':' || c == ']' || c == '>' || c == '|';
}

/// Takes the next field off `text`. Empty at its end.
std::string_view takeField(std::string_view& text)
{
    const auto start = std::ranges::find_if_not(text, endsField);
    const auto end = std::find_if(start, text.end(), endsField);
    text = {end, text.end()};
    return {start, end};
}

/// Whether `field` is a row's size, and `rest` goes on with its count and type.
bool startsRow(std::string_view field, std::string_view rest)
{
    if (!isDigit(field[0]) || rest.empty() || !isSpace(rest[0]) || !(parseInteger<Bytes>(field) >= 0))
        return false;
    const std::string_view count = takeField(rest);
    if (!(parseInteger<Bytes>(count) >= 0) || rest.empty() || !isSpace(rest[0]))
        return false;
    return static_cast<bool>(benchmarkTypeSize(benchmarkTypeName(takeField(rest))));
}

/// Where a line of the header or the summary starts that has no #, as the first version and web pages have them.
/// `text` is the line without its prefix, as far as that is known. Empty if it is no such line.
std::string_view bareCommentIn(std::string_view line, std::string_view text)
{
    static const RE2 kComment(
        R"(((?:Collective test starting: |nThread +\d+ +nGpus |Rank +\d+ +(?:Group|Pid|on) .* device +\d)"
        R"(|(?:size +count|bytes +N) +type |Out of bounds values *:|Avg bus bandwidth *:)"
        R"(|[nr]ccl-tests version ).*))",
        RE2::Latin1);
    static const RE2 kTitles(R"((?:(?:out-of-place|in-place|\(\+ per-iteration\))\s*)+)", RE2::Latin1);
    if (re2::StringPiece found; RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), kComment, &found))
        return {found.data(), found.size()};
    return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), kTitles) ? text : std::string_view();
}

/// Just past the start of the first tag, which is the line's own.
std::size_t endOfLeadingTag(std::string_view line)
{
    return std::min(line.find("<std"), line.size() - 1) + 1;
}

} // namespace

bool hasInnerTag(std::string_view line)
{
    return !line.empty() && line.find("<std", endOfLeadingTag(line)) != line.npos;
}

std::string withoutInnerTags(std::string_view line)
{
    static const RE2 kTag(
        R"((?:[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d [\d:]{8} \d{4})?(?:\[[^\[\]]*\])*<std(?:out|err)>:)", RE2::Latin1);
    const std::size_t start = endOfLeadingTag(line);
    std::string rest(line.substr(start));
    RE2::GlobalReplace(&rest, kTag, "");
    return std::string(line.substr(0, start)) + rest;
}

LogWords logWordsOf(std::string_view line)
{
    LogWords words;
    for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
        words.push_back(line.substr(0, line.find_first_of(" \t")));
    return words;
}

bool isFigure(std::string_view word)
{
    return word == "N/A" || parseReal(word);
}

LogRecord RecordFinder::find(std::string_view line, const std::optional<NcclMessage>& message)
{
    // Without a date between them, the host may hold the end of a figure.
    const bool mayHoldFigure = message && message->date.empty() && !message->before.empty();
    if (mayHoldFigure)
        line = line.substr(0, message->before.size() + message->host.size());
    else if (message)
        line = message->before;

    LogRecord record;
    std::string_view rest = line;
    for (std::size_t fields = 0;; ++fields) {
        const std::string_view field = takeField(rest);
        if (field.empty())
            break;
        const std::string_view fromField(field.begin(), line.end());
        if (fields == m_prefixFields)
            record.text = fromField;
        if (field == "#" || startsRow(field, rest)) {
            record = {field == "#" ? LogRecord::Type::Comment : LogRecord::Type::Row, fromField};
            m_prefixFields = fields;
            break;
        }
    }
    if (record.type == LogRecord::Type::Other && !message) {
        if (const std::string_view comment = bareCommentIn(line, record.text); !comment.empty())
            record = {LogRecord::Type::Comment, comment};
    }
    const bool isOnlyMessage = message && record.type == LogRecord::Type::Other
        && (!mayHoldFigure || record.text.size() <= message->host.size() || !isFigure(logWordsOf(record.text)[0]));
    if (isOnlyMessage)
        addHost(message->host);
    if (mayHoldFigure)
        record.text = isOnlyMessage ? std::string_view() : withoutHost(record.text, message->host);
    record.text = trimmed(record.text);
    return record;
}

void RecordFinder::addHost(std::string_view host)
{
    if (!m_hosts.contains(host))
        m_hosts.emplace(host);
}

std::string_view RecordFinder::withoutHost(std::string_view text, std::string_view lastWord) const
{
    constexpr std::size_t kLongestFigure = 32;
    const std::size_t wordStart = text.size() - std::min(lastWord.size(), text.size());
    for (std::size_t kept = 0; kept < std::min(lastWord.size(), kLongestFigure); ++kept) {
        if (m_hosts.contains(lastWord.substr(kept)))
            return text.substr(0, wordStart + kept);
    }
    // The word that is left of "N/A" starts at its A.
    if (text.substr(0, wordStart).ends_with("N/"))
        return text.substr(0, wordStart + 1);
    static const RE2 kFigure(R"(-?[\d.]+(?:e[-+]\d+)?)", RE2::Latin1);
    re2::StringPiece host(lastWord.data(), lastWord.size());
    RE2::Consume(&host, kFigure);
    return text.substr(0, wordStart + lastWord.size() - host.size());
}

} // namespace ringfire
