#include "core/io/lines.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kColorStart = "\x1b[";

} // namespace

std::uint64_t forEachLine(std::string_view text, const LineVisitor& visit, std::uint64_t firstNumber)
{
    std::uint64_t number = firstNumber;
    while (!text.empty()) {
        const std::size_t length = std::min(text.find('\n'), text.size());
        for (std::string_view rest = text.substr(0, length); !rest.empty();) {
            const std::string_view piece = rest.substr(0, rest.find('\r'));
            visit(piece, number);
            rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
        }
        number += length < text.size() ? 1 : 0;
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return number;
}

void forEachLine(InputFile& input, const Limit& size, const LineVisitor& visit)
{
    constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
    std::uint64_t number = 1;
    for (std::size_t wanted = kBlockBytes;;) {
        const std::string_view text = input.peek(wanted);
        if (text.size() < wanted) {
            forEachLine(text, visit, number);
            return input.skip(text.size());
        }
        const std::size_t lastEnd = contains(text, "\n") ? text.rfind('\n') : text.rfind('\r');
        if (lastEnd == std::string_view::npos) {
            limits::kEventBytes.check(wanted *= 2);
            continue;
        }
        number = forEachLine(text.substr(0, lastEnd + 1), visit, number);
        input.skip(lastEnd + 1);
        size.check(input.position());
        wanted = kBlockBytes;
    }
}

bool looksLikeText(std::string_view head)
{
    return head.find('\0') == std::string_view::npos;
}

bool hasDecoration(std::string_view line)
{
    return contains(line, kColorStart) || contains(line, kNoBreakSpace);
}

std::string withoutDecoration(std::string_view line)
{
    std::string plain;
    for (std::size_t at = 0; (at = line.find(kColorStart)) != std::string_view::npos;) {
        plain += line.substr(0, at);
        const std::size_t letter = line.find_first_not_of("0123456789;", at + kColorStart.size());
        line.remove_prefix(letter == std::string_view::npos ? line.size() : letter + 1);
    }
    plain += line;
    return replaceAll(plain, kNoBreakSpace, " ");
}

} // namespace ringfire
