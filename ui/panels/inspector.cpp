#include "ui/panels/inspector.h"

#include "core/analysis/coverage/rule_suggestions.h"
#include "core/analysis/flame/module_stacks.h"
#include "core/analysis/selection/selected_stack.h"
#include "core/model/frame_text.h"
#include "core/model/short_name.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/panels/box_ranks.h"
#include "ui/panels/call_figures.h"
#include "ui/panels/path_figure.h"
#include "ui/panels/stack_html.h"
#include "ui/panels/sticky_row.h"
#include "ui/panels/why_color.h"
#include "ui/session/source_line.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

QString factTable(const std::vector<Argument>& facts)
{
    constexpr std::size_t kMostFacts = 200;
    QString rows;
    for (const Argument& fact : std::span(facts).first(std::min(facts.size(), kMostFacts)))
        rows +=
            "<tr><td width='30%'>" + htmlDim(html(fact.key, 60)) + "</td><td>" + html(fact.value, 2000) + "</td></tr>";
    if (facts.size() > kMostFacts)
        rows +=
            "<tr><td colspan=2>" + htmlDim(Inspector::tr("and %1 more").arg(facts.size() - kMostFacts)) + "</td></tr>";
    return htmlTable(rows);
}

/// What the page's head shortens.
std::vector<Argument> fullNamesOf(const Frame& frame)
{
    std::vector<Argument> names;
    if (shortName({frame.name, {}, frame.kind}) != frame.name)
        names.push_back({"Full name", std::string(frame.name)});
    if (!frame.file.empty())
        names.push_back({"File", placeOf(frame)});
    return names;
}

/// A section shows and hides its content, and a TextBlock itself, so the two cannot be one widget.
Section* sectionAround(const char* name, const QString& title, QWidget* block)
{
    auto* content = new QWidget;
    layOutColumn(content, {}, kGap, {block});
    return new Section(name, title, content);
}

} // namespace

Inspector::Inspector(Session& session, AnalysisStore& store)
    : m_session(session)
    , m_hint(styledLabel("SelectionHint", TextStyle::Body, Ink::Dim,
                         tr("Click a frame or a slice to see what it costs, where your code calls it, and which rule "
                            "gave it its colour.")))
    , m_details(new QWidget)
    , m_name(new TextBlock("SelectedName", tr("Name")))
    , m_source(new SourceLine)
    , m_facts(new TextBlock("SliceFacts", tr("The slice")))
    , m_figures(new CallFigures)
    , m_onPath(new PathFigure(session, store))
    , m_whyColor(new WhyColor)
    , m_newRule(textButton("NewRule", tr("New rule")))
    , m_whatIf(linkButton("WhatIfFrame", tr("What if it were faster…")))
    , m_timeline(textButton("ShowInTimeline", tr("Show in timeline")))
    , m_pin(textButton("PinExample", tr("Pin as an example")))
    , m_stack(new TextBlock("Stack", tr("Stack, innermost first")))
    , m_ranks(new BoxRanks(session))
    , m_arguments(new TextBlock("Arguments", tr("Arguments")))
{
    setWindowTitle(tr("Selection"));
    setAccessibleName(windowTitle());
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setWidgetResizable(true);
    buildPage();

    auto* copy = new QAction(tr("Copy all as text"), this);
    connect(copy, &QAction::triggered, this, [this] { QApplication::clipboard()->setText(toPlainText()); });
    m_details->addAction(copy);
    m_details->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(m_whyColor, &WhyColor::linkFollowed, this, &Inspector::follow);
    connect(m_stack, &QTextBrowser::anchorClicked, this, &Inspector::follow);
    connect(m_newRule, &QToolButton::clicked, this, [this] { emit newRuleRequested(m_why.stack[*m_depth]); });
    connect(m_whatIf, &QToolButton::clicked, this, [this] { emit whatIfRequested(*m_recordedFrame); });
    connect(m_timeline, &QToolButton::clicked, this, &Inspector::timelineWanted);
    connect(m_pin, &QToolButton::clicked, this, &Inspector::pin);
    connect(&session, &Session::sceneChanged, this, &Inspector::invalidate);
    connect(&session, &Session::lookChanged, this, &Inspector::invalidate);
    connect(&session, &Session::selectionChanged, this, [this] {
        m_chosenDomain.reset();
        m_slice.reset();
        invalidate();
        verticalScrollBar()->setValue(0);
    });
}

void Inspector::buildPage()
{
    m_timeline->setToolTip(tr("Show its longest call on the timeline"));
    m_whatIf->setToolTip(tr("Predict what a step would gain if this frame were faster"));
    m_pin->setToolTip(
        tr("Keep this stack as a test: each later edit of the rules checks that it still gets this domain"));
    m_stackSection = sectionAround("StackSection", tr("Stack"), m_stack);
    m_rankSection = new Section("BoxRankSection", tr("By rank"), m_ranks);
    m_argumentSection = sectionAround("ArgumentSection", tr("Arguments"), m_arguments);

    auto* details = layOutColumn(m_details, {}, kTight, {m_name, m_source});
    details->addSpacing(kTight);
    details->addWidget(m_facts);
    details->addWidget(m_figures);
    details->addWidget(m_onPath);
    details->addWidget(m_whatIf, 0, Qt::AlignLeft);
    details->addSpacing(kTight);
    details->addWidget(m_whyColor);
    details->addSpacing(kTight);
    details->addWidget(new StickyRow(*this, {m_newRule, m_timeline, m_pin}));
    for (Section* section : {m_stackSection, m_rankSection, m_argumentSection})
        details->addWidget(section);
    auto* page = new QWidget;
    auto* layout = layOutColumn(page, {kMargin, kMargin, kMargin, kMargin}, kGap, {m_hint, m_details});
    layout->addStretch(1);
    setWidget(page);
}

void Inspector::useSettings(QSettings& settings)
{
    m_source->useSettings(settings);
}

void Inspector::showSlice(std::optional<Slice> slice)
{
    const bool moved = slice.has_value() != m_slice.has_value() || (slice && slice->node != m_slice->node);
    if (!slice && !moved)
        return;
    m_slice = std::move(slice);
    invalidate();
    if (moved)
        verticalScrollBar()->setValue(0);
}

void Inspector::showEvent(QShowEvent* event)
{
    QScrollArea::showEvent(event);
    refresh();
}

void Inspector::invalidate()
{
    m_isStale = true;
    if (isVisible())
        refresh();
}

void Inspector::refresh()
{
    if (!std::exchange(m_isStale, false))
        return;
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    if (m_slice && (!scene || m_slice->capture.lock() != scene->request.capture))
        m_slice.reset();
    const std::optional<BoxId> box = scene ? m_session.selected() : std::nullopt;
    m_node.reset();
    m_why = {};
    m_depth.reset();
    m_recordedFrame.reset();
    m_hint->setVisible(!m_slice && !box);
    m_details->setVisible(m_slice || box);
    if (m_slice)
        explainSlice();
    else if (box)
        explainBox(*box);
    else
        m_figures->clear();
    m_onPath->showFrame(m_recordedFrame);
    m_ranks->refresh();
}

void Inspector::explainSlice()
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    m_why = explain(*scene->recordedVerdicts, scene->request.capture->tree, m_slice->node);
    if (!m_why.stack.empty())
        m_depth = m_why.stack.size() - 1;
    if (m_slice->id)
        m_figures->showSlice(scene, *m_slice->id);
    else
        m_figures->clear();
    m_facts->setRich(factTable(m_slice->facts));
    m_whyColor->showVerdict(*scene, m_why, {}, {});
    m_timeline->hide();
    m_rankSection->hide();
    showFrame(scene->request.capture->tree.frame(m_slice->node));
}

void Inspector::explainBox(BoxId box)
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    m_node = m_session.selectedStack();
    const Mix domains = m_node ? Mix() : byDomain(scene->mix->of(box), *scene->verdicts);
    const QString note = m_node ? tr("the stack of the chosen row")
        : domains.size() > 1    ? tr("it mixes %1 domains").arg(domains.size())
                                : QString();
    if (!domains.empty()) {
        const auto chosen = std::ranges::find_if(
            domains, [&](const RuleWeight& part) { return scene->verdicts->domainName(part.rule) == m_chosenDomain; });
        m_node = scene->heaviestStack(box, chosen == domains.end() ? domains[0].rule : chosen->rule);
    }
    if (m_node) {
        m_why = scene->explanationOf(*m_node);
        m_depth = depthOfBox(*scene, box, m_why.stack);
        m_whyColor->showVerdict(*scene, m_why, domains, note);
    }
    m_figures->showBox(scene, box);
    m_facts->setRich({});
    m_timeline->setVisible(box != kRootBox && scene->unit() == Unit::Time);
    m_rankSection->setVisible(scene->capture().ranks.size() > 1 && !scene->request.filter.rank);
    showFrame(scene->flame->tree().frame(box));
}

void Inspector::showFrame(FrameId id)
{
    const Scene& scene = *m_session.scene();
    const Frame frame = scene.capture().frames[id];
    const QString name = id == kRootFrame ? tr("All") : html(shortName({frame.name, {}, frame.kind}), 200);
    m_name->setRich("<b>" + name + "</b>&nbsp; " + htmlDim(qs(kindName(frame.kind))));
    const auto usersFrame = m_depth ? usersFrameOf(scene.capture().frames, m_why.stack, *m_depth) : std::nullopt;
    m_source->showFrame(scene.capture(), usersFrame || frame.file.empty() ? usersFrame : id,
                        usersFrame && usersFrame != id);

    const FrameId recorded = recordedFrameOf(scene.capture(), id);
    const bool isTimed = scene.unit() == Unit::Time && hasCriticalPath(scene.capture());
    if (isTimed && recorded != kRootFrame && !scene.capture().frames.isSynthetic(recorded))
        m_recordedFrame = recorded;
    m_whatIf->setVisible(m_recordedFrame.has_value());

    const bool hasStack = !m_why.stack.empty();
    m_whyColor->setVisible(hasStack);
    const bool canMatch = m_depth && !suggestRules(scene.capture(), m_why.stack[*m_depth], scene.rules()).empty();
    m_newRule->setEnabled(canMatch);
    m_newRule->setToolTip(canMatch ? tr("Make a rule that matches this frame, and put it first")
                                   : tr("This box only arranges the graph, so no rule can match it"));
    m_pin->setEnabled(hasStack);
    m_stack->setRich(htmlStack(scene, m_why, m_depth));
    const auto isRecorded = [&](FrameId other) { return !scene.capture().frames.isSynthetic(other); };
    const QString frames =
        qs(formatCount(static_cast<std::size_t>(std::ranges::count_if(m_why.stack, isRecorded)), "frame"));
    const bool isOneOfMany = !m_slice && !m_session.selectedStack()
        && scene.flame->endStack(*m_session.selected()) - scene.flame->firstStack(*m_session.selected()) > 1;
    m_stackSection->setNote(isOneOfMany ? tr("the heaviest in %1, %2").arg(qs(m_why.domain), frames) : frames);
    m_stackSection->setVisible(hasStack);

    std::vector<Argument> arguments = fullNamesOf(frame);
    if (m_slice)
        arguments.insert(arguments.end(), m_slice->arguments.begin(), m_slice->arguments.end());
    const QString note = m_slice ? m_slice->argumentsNote : QString();
    m_arguments->setRich((note.isEmpty() ? note : htmlDim(note.toHtmlEscaped())) + factTable(arguments));
    m_argumentSection->setVisible(!arguments.empty() || !note.isEmpty());
}

void Inspector::follow(const QUrl& link)
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    const std::size_t number = link.path().toULongLong();
    if (link.scheme() == "rule") {
        emit ruleChosen(qs(scene->rules().rules[number].id));
    } else if (link.scheme() == "domain") {
        m_chosenDomain = scene->verdicts->domainName(static_cast<RuleIndex>(number));
        invalidate();
    } else if (m_slice) {
        emit enclosingChosen(m_why.stack.size() - 1 - number);
    } else {
        m_session.select(scene->flame->boxOf(m_why.stack, number, scene->capture().frames));
    }
}

void Inspector::pin()
{
    const Scene& scene = *m_session.scene();
    emit pinRequested(
        m_slice ? exampleOf(*scene.request.capture, *scene.recordedVerdicts, scene.request.rules, m_slice->node)
                : exampleOf(scene, *m_node));
}

QString Inspector::toPlainText()
{
    refresh();
    if (m_details->isHidden())
        return m_hint->text();
    QStringList parts{m_name->plainText(),   m_source->plainText(),
                      m_facts->plainText(),  m_figures->plainText(),
                      m_onPath->plainText(), m_whyColor->isHidden() ? QString() : m_whyColor->plainText(),
                      m_stack->plainText(),  m_arguments->plainText()};
    parts.removeAll(QString());
    return parts.join("\n\n");
}

} // namespace ringfire::ui
