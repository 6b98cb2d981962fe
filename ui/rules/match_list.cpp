#include "ui/rules/match_list.h"

#include "core/analysis/coverage/rule_effects.h"
#include "core/model/frame_text.h"
#include "core/model/short_name.h"
#include "core/report/tables/scene_tables.h"
#include "core/rules/explain.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

QString markedFrame(const Frame& frame, const MatchedText& matched)
{
    constexpr std::size_t kLength = 42;

    const QString name = matched.name ? htmlMarked(frame.name, matched.name, kLength)
                                      : html(shortName({frame.name, {}, frame.kind}), kLength / 2);
    if (matched.file)
        return name + " " + htmlDim(htmlMarked(frame.file, matched.file, kLength * 2 / 3));
    return name + " " + htmlDim(html(frame.file.empty() ? kindName(frame.kind) : baseName(frame.file), kLength));
}

} // namespace

MatchList::MatchList(Session& session)
    : m_session(session)
    , m_count(plainLabel("MatchCount"))
    , m_rows(new TableView("Matches", tr("Frames that the rule matches"), {0, 8}))
{
    m_rows->setHeaderHidden(true);
    m_rows->setMinimumHeight(2 * rowHeight());
    m_rows->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    layOutColumn(this, {}, kTight, {m_count, {m_rows, 1}});
    connect(&session, &Session::sceneChanged, this, &MatchList::refresh);
    connect(m_rows, &TableView::activated, this, [this](const QModelIndex& index) {
        const FrameId frame = m_frames[TableModel::rowOf(index)];
        if (const FrameTotal& total = (*m_session.scene()->frameTotals)[frame]; total.total > 0)
            m_session.select(total.heaviestBox);
    });
}

void MatchList::setRule(const std::string& id)
{
    m_rule = id;
    refresh();
}

void MatchList::showEvent(QShowEvent*)
{
    refresh();
}

void MatchList::refresh()
{
    constexpr std::size_t kMostRows = 100;
    m_rows->clear();
    const auto& scene = m_session.scene();
    const auto index = scene && isVisible() ? scene->rules().find(m_rule) : std::nullopt;
    if (!index)
        return showText(*m_count,
                        scene ? tr("The frames that it matches are listed as you type.")
                              : tr("Open a capture to see the frames that it matches."));
    const auto rule = static_cast<RuleIndex>(*index);
    const std::size_t count = scene->verdicts->framesMatching(rule).size();
    QString text = tr("Matches %1").arg(qs(formatCount(count, "frame")));
    if (const RuleTotal& total = scene->totals->rules[rule]; total.matched > 0)
        text += tr(": %1, of which it wins %2")
                    .arg(qs(formatWeight(total.matched, scene->unit())),
                         total.won == total.matched ? tr("all")
                             : total.won == 0       ? tr("nothing")
                                                    : qs(formatWeight(total.won, scene->unit())));
    showText(*m_count, count > kMostRows ? text + tr(". The heaviest %1:").arg(kMostRows) : text);
    m_frames = heaviestMatches(*scene, rule, kMostRows);
    std::vector<Frame> frames(m_frames.size());
    std::ranges::transform(m_frames, frames.begin(), [&](FrameId id) { return scene->capture().frames[id]; });
    const std::vector<MatchedText> marks = matchedText(scene->rules().rules[rule], frames);
    const auto marked = [frames, marks](std::size_t row, int column, int role) {
        return column == 0 && role == RichTextRole ? QVariant(markedFrame(frames[row], marks[row])) : QVariant();
    };
    m_rows->setTable(frameWeightTable(scene, m_frames), {.ownData = marked});
}

} // namespace ringfire::ui
