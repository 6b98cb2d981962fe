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

} // namespace

LogWords logWordsOf(std::string_view line)
{
    LogWords words;
    for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
        words.push_back(line.substr(0, line.find_first_of(" \t")));
    return words;
}

std::optional<double> figureIn(std::string_view word)
{
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

bool isFigure(std::string_view word)
{
    return word == "N/A" || figureIn(word);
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
