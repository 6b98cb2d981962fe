#include "core/base/text.h"
#include "core/import/common/importer.h"
#include "core/io/lines.h"
#include "core/model/frame_text.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

struct FoldedLine {
    std::string_view stack;
    Weight weight = 0;
    bool rounded = false;
};

bool isComment(std::string_view line)
{
    return line.empty() || line.starts_with('#') || line.starts_with("//");
}

std::optional<FoldedLine> parseLine(std::string_view line)
{
    const std::size_t gap = line.find_last_of(" \t");
    const std::string_view number = line.substr(gap + 1);
    const std::string_view stack = gap == std::string_view::npos ? "" : trimmed(line.substr(0, gap));
    if (number.empty() || !isDigit(number[0]))
        return std::nullopt;
    if (const auto weight = parseInteger<Weight>(number))
        return FoldedLine{stack, *weight};
    const std::optional<double> value = parseReal(number);
    if (!value || *value > 9e18)
        return std::nullopt;
    return FoldedLine{stack, std::llround(*value), *value != std::round(*value)};
}

/// Lines of a training log end in numbers too, as "Epoch 1; step 100; loss 2.51" does.
bool isLineOfLog(const FoldedLine& line)
{
    static const RE2 kColor(R"(\x1b\[[0-9;]*m)", RE2::Latin1);
    const re2::StringPiece text(line.stack.data(), line.stack.size());
    const bool hasColor = contains(line.stack, "\x1b") && RE2::PartialMatch(text, kColor);
    return hasColor || (line.rounded && contains(line.stack, "; "));
}

/// Whether a line shows that its file holds stacks, where the user has not said so.
bool isSurelyStack(const FoldedLine& line)
{
    const std::size_t separator = line.stack.find(';');
    return separator != std::string_view::npos && !line.stack.substr(separator).starts_with("; ") && !isLineOfLog(line);
}

/// export_stacks() writes `file.py(12):_function`, with underscores for spaces.
bool isFromExportStacks(std::string_view head)
{
    static const RE2 kFrame(R"(\.py\(\d+\):_)", RE2::Latin1);
    return RE2::PartialMatch(re2::StringPiece(head.data(), head.size()), kFrame);
}

/// Gives a frame of export_stacks() the name that it has in a trace.
std::string withSpacesRestored(std::string_view name)
{
    std::string text(name);
    for (const std::string_view part : {"):_", "nn.Module:_", "_at_0x"})
        text = replaceAll(text, part, replaceAll(part, "_", " "));
    static const RE2 kMethod(R"(^<built-in_method_(\w+)_of_(\w+)_object\b)");
    static const RE2 kFunction("^<built-in_function_");
    RE2::Replace(&text, kMethod, R"(<built-in method \1 of \2 object)");
    RE2::Replace(&text, kFunction, "<built-in function ");
    return text;
}

class FoldedReader {
public:
    FoldedReader(ImportedFile& out, std::string_view head)
        : m_out(out)
        , m_fromExportStacks(isFromExportStacks(head))
        , m_innermostFirst(m_fromExportStacks && !startsAtModule(head))
    {
    }

    void read(std::string_view raw, Place place)
    {
        std::string_view text = trimmed(raw);
        std::string mended;
        if (!isUtf8(text)) {
            text = mended = toUtf8(text);
            m_out.problems.report(ProblemKind::RepairedString, place, text);
        }
        const std::optional<FoldedLine> line = parseLine(text);
        if (isComment(text) && !(line && contains(line->stack, ";")))
            return;
        if (!line) {
            const std::string_view last = text.substr(text.find_last_of(" \t") + 1);
            const bool hasComma = isDigit(last[0]) && contains(last, ",");
            return m_out.problems.report(ProblemKind::UnreadableLine, place,
                                         (hasComma ? "a comma in the weight of " : "") + std::string(text));
        }
        if (line->rounded)
            m_out.problems.report(ProblemKind::RoundedWeight, place, text);
        // The bound leaves room to add many ranks.
        if (__builtin_add_overflow(m_total, line->weight, &m_total) || m_total > (Weight{1} << 60))
            throw Error(place.text() + ": the weights add up to more than 2^60. Scale them down");
        NodeId node =
            m_fromExportStacks ? addExported(line->stack) : addWrittenStack(line->stack, m_out.frames, m_out.tree);
        if (node == kRootNode)
            node = m_out.tree.child(kRootNode, m_out.frames.intern({"[empty stack]", {}}));
        m_out.rank.samples.push_back({node, line->weight});
        m_hasCalls = m_hasCalls || isSurelyStack(*line);
    }

    [[nodiscard]] bool hasCalls() const { return m_hasCalls; }

private:
    /// Some versions write the root first: their stacks start where Python does.
    static bool startsAtModule(std::string_view head)
    {
        int lead = 0;
        for (const std::string_view line : split(head, '\n')) {
            const std::size_t last = line.rfind(';');
            if (last != std::string_view::npos)
                lead += static_cast<int>(contains(line.substr(0, line.find(';')), "<module>"))
                    - static_cast<int>(contains(line.substr(last), "<module>"));
        }
        return lead > 0;
    }

    NodeId addExported(std::string_view stack)
    {
        std::vector<std::string_view> names = split(stack, ';');
        limits::kStackDepth.check(names.size());
        if (m_innermostFirst)
            std::ranges::reverse(names);
        NodeId node = kRootNode;
        for (const std::string_view name : names) {
            const std::string spaced = withoutAddresses(withSpacesRestored(name));
            if (!spaced.empty())
                node = m_out.tree.child(node, m_out.frames.intern(splitPythonName(spaced)));
        }
        return node;
    }

    ImportedFile& m_out;
    bool m_fromExportStacks;
    bool m_innermostFirst;
    bool m_hasCalls = false;
    Weight m_total = 0;
};

} // namespace

bool looksLikeFolded(std::string_view head)
{
    if (head.find('\0') != std::string_view::npos)
        return false;
    std::size_t good = 0;
    std::size_t bad = 0;
    const std::string text = replaceAll(head, "\r", "\n");
    for (const std::string_view line : split(text, '\n')) {
        const std::optional<FoldedLine> parsed = parseLine(trimmed(line));
        if (!isComment(trimmed(line)))
            ++(parsed && !isLineOfLog(*parsed) ? good : bad);
    }
    const bool oneLongStack = good == 0 && bad == 1 && head.size() > 60'000 && std::ranges::count(head, ';') > 20;
    return oneLongStack || (good > 0 && good >= bad);
}

bool surelyHoldsFoldedStacks(std::string_view head)
{
    const auto isStack = [](std::string_view line) {
        const std::optional<FoldedLine> parsed = parseLine(trimmed(line));
        return parsed && isSurelyStack(*parsed);
    };
    return looksLikeFolded(head) && std::ranges::any_of(split(head, '\n'), isStack);
}

void importFolded(InputFile& input, const ImportOptions& options, const Progress&, ImportedFile& out)
{
    constexpr Limit kFoldedBytes{"bytes of folded stacks", std::size_t{64} << 30};
    const std::string_view head = input.peek(std::size_t{256} << 10);
    FoldedReader reader(out, head);
    // Where carriage returns alone end the lines, forEachLine() gives them all one number.
    const bool hasLineFeeds = contains(head, "\n") || !contains(head, "\r");
    std::uint64_t pieces = 0;
    forEachLine(input, kFoldedBytes, [&](std::string_view line, std::uint64_t number) {
        reader.read(line, Place::line(hasLineFeeds ? number : ++pieces));
    });
    if (out.rank.samples.empty() || (options.foundInFolder && !reader.hasCalls()))
        throw NotACapture("no line holds a stack and a weight, as \"main;work 12\" does");
}

} // namespace ringfire
