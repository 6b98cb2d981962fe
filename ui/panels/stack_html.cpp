#include "ui/panels/stack_html.h"

#include "core/model/frame_text.h"
#include "core/model/frame_view.h"
#include "core/model/short_name.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/text_block.h"

namespace ringfire::ui {

QString htmlRuleLink(const Scene& scene, RuleIndex rule, const QString& tip)
{
    return htmlLink(QString("rule:%1").arg(rule), html(scene.rules().rules[rule].id, 40), tip);
}

QString htmlFrameLink(const Scene& scene, const Explanation& why, std::size_t depth, std::optional<RuleIndex> markedBy)
{
    constexpr std::size_t kLength = 70;
    const Frame frame = scene.capture().frames[why.stack[depth]];
    const MatchedText matched = markedBy ? matchedText(scene.rules().rules[*markedBy], {frame})[0] : MatchedText();
    const QString name = matched.name ? htmlMarked(frame.name, matched.name, kLength)
                                      : html(shortName({frame.name, {}, frame.kind}), kLength);
    const QString link =
        htmlLink(QString("frame:%1").arg(depth),
                 "<span style='color:" + colorOf(Ink::Text).name() + "'>" + name + "</span>", qs(writeFrame(frame)));
    if (matched.file)
        return link + " " + htmlDim(htmlMarked(frame.file, matched.file, kLength));
    if (markedBy && !matched.name)
        return link + " " + htmlStressed(qs(kindName(frame.kind)));
    return link + " " + htmlDim(html(baseName(placeOf(frame)), kLength));
}

QString htmlStack(const Scene& scene, const Explanation& why, std::optional<std::size_t> selectedDepth)
{
    constexpr std::size_t kMostRows = 300;
    const std::size_t outermost = why.stack.size() - std::min(why.stack.size(), kMostRows);
    const bool hidesInterpreter = scene.request.flame.frames != FrameView::All;
    std::size_t hidden = 0;
    QString rows;
    for (std::size_t depth = why.stack.size(); depth-- > outermost;) {
        const bool matters = depth == selectedDepth || !why.rulesByDepth[depth].empty();
        if (!matters && scene.capture().frames.isSynthetic(why.stack[depth]))
            continue;
        if (hidesInterpreter && !matters && !isShown(scene.capture().frames[why.stack[depth]], FrameView::Tidy)) {
            ++hidden;
            continue;
        }
        QStringList rules;
        for (const RuleIndex rule : why.rulesByDepth[depth]) {
            const bool fired = rule == why.matches[0].rule && depth == why.matches[0].depth;
            rules << (fired ? "<b>" + QObject::tr("%1 won").arg(htmlRuleLink(scene, rule)) + "</b>"
                            : htmlRuleLink(scene, rule));
        }
        rows += depth == selectedDepth ? "<tr bgcolor='" + colorOf(Ink::AccentFill).name() + "'>" : QString("<tr>");
        rows += rules.empty() ? "<td colspan=2>" : "<td>";
        rows += htmlFrameLink(scene, why, depth) + "</td>";
        if (!rules.empty())
            rows += "<td width='38%' align=right>" + rules.join("<br>") + "</td>";
        rows += "</tr>";
    }
    const auto addNote = [&](const QString& text, std::size_t count) {
        if (count > 0)
            rows += "<tr><td colspan=2>" + htmlDim(text.arg(qs(formatCount(count, "frame")))) + "</td></tr>";
    };
    addNote(QObject::tr("and %1 further out"), outermost);
    addNote(QObject::tr("Not listed: %1 of the interpreter and of wrappers"), hidden);
    return htmlTable(rows);
}

} // namespace ringfire::ui
