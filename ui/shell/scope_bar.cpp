#include "ui/shell/scope_bar.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/view_request.h"
#include "core/analysis/job/step_time.h"
#include "core/model/mesh.h"
#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/shell/filter_chips.h"
#include "ui/shell/search_field.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

QStringList rankOptionsOf(const Capture& capture)
{
    if (capture.ranks.size() < 2)
        return {};
    QStringList labels{ScopeBar::tr("All %1 ranks").arg(capture.ranks.size())};
    for (const Rank& rank : capture.ranks)
        labels << qs(printable(labelInMesh(rank)));
    return labels;
}

QStringList stepOptionsOf(const std::vector<std::int64_t>& steps, bool inferred)
{
    if (steps.empty())
        return {};
    QStringList labels{ScopeBar::tr("All %1 steps").arg(steps.size())};
    if (steps.size() == 1)
        labels[0] = ScopeBar::tr("Whole recording");
    else if (steps.front() + std::ssize(steps) - 1 == steps.back())
        labels[0] = ScopeBar::tr("Steps %1–%2").arg(steps.front()).arg(steps.back());
    if (inferred && steps.size() > 1)
        labels[0] += ScopeBar::tr(", inferred");
    for (const std::int64_t step : steps)
        labels << ScopeBar::tr("step %1").arg(step);
    return labels;
}

} // namespace

ScopeBar::ScopeBar(Session& session, const CaptureStore& captures)
    : m_session(session)
    , m_captures(captures)
    , m_back(iconButton("Back", "back", tr("Back (Alt+Left)")))
    , m_forward(iconButton("Forward", "forward", tr("Forward (Alt+Right)")))
    , m_capture(menuButton("Capture", {}))
    , m_ranks(optionBox("Rank", tr("Ranks"), 22))
    , m_steps(optionBox("Step", tr("Steps"), 22))
    , m_search(new SearchField(session))
    , m_rules(textButton("RulesButton", {}))
    , m_share(menuButton("Share", tr("Share")))
{
    setAccessibleName(tr("Scope"));
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::AlternateBase);
    m_capture->setFont(fontOf(TextStyle::Strong));
    m_rules->setCheckable(true);
    m_ranks->setFocusPolicy(Qt::TabFocus);
    m_steps->setFocusPolicy(Qt::TabFocus);
    auto* chips = new FilterChips(session);
    // Chips shrink before they widen the window.
    chips->setMinimumWidth(1);

    auto* arrows = layOutRow(nullptr, {}, 0, {m_back, m_forward});
    auto* row = layOutRow(this, {kTight, kGap, kMargin, kGap}, kGap, {arrows, m_capture, m_ranks, m_steps, chips});
    row->addStretch();
    for (QWidget* part : std::initializer_list<QWidget*>{m_search, m_rules, m_share})
        row->addWidget(part);

    connect(m_back, &QToolButton::clicked, &session, &Session::goBack);
    connect(m_forward, &QToolButton::clicked, &session, &Session::goForward);
    connect(m_capture->menu(), &QMenu::aboutToShow, this, &ScopeBar::fillCaptureMenu);
    connect(m_ranks, &QComboBox::activated, this, [this](int option) {
        const std::optional<std::size_t> rank = option > 0 ? std::optional<std::size_t>(option - 1) : std::nullopt;
        m_session.change([&](ViewState& view) { view.rank = rankNumber(*m_session.request().capture, rank); });
    });
    connect(m_steps, &QComboBox::activated, this, [this](int option) {
        m_session.change([&](ViewState& view) {
            // A range of one step holds nothing of another.
            if (option > 0)
                view.range.reset();
            view.step = option > 0 ? std::optional(m_stepNumbers[static_cast<std::size_t>(option - 1)]) : std::nullopt;
        });
    });
    connect(&session, &Session::viewChanged, this, &ScopeBar::refresh);
    connect(&session, &Session::zoomChanged, this, &ScopeBar::refresh);
    listRanksAndSteps();
    refresh();
}

QMenu& ScopeBar::shareMenu() const
{
    return *m_share->menu();
}

void ScopeBar::showCaptureMenu()
{
    m_capture->menu()->popup(m_capture->mapToGlobal(m_capture->rect().bottomLeft()));
}

void ScopeBar::listRanksAndSteps()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    m_listed = capture;
    m_stepNumbers = capture ? stepNumbers(*capture) : std::vector<std::int64_t>();
    m_capture->setText(capture ? buttonText(elideMiddle(capture->name, 28)) : tr("No capture"));
    m_capture->setToolTip(capture ? plainTip(capture->name) : QString());
    showOptions(*m_ranks, capture ? rankOptionsOf(*capture) : QStringList(), 0);
    showOptions(*m_steps, stepOptionsOf(m_stepNumbers, capture && hasInferredSteps(*capture)), 0);
}

void ScopeBar::refresh()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    const ViewState& view = m_session.view();
    m_back->setEnabled(m_session.canGoBack());
    m_forward->setEnabled(m_session.canGoForward());
    if (!capture || m_listed.lock() != capture)
        listRanksAndSteps();
    if (!capture)
        return;
    const std::optional<std::size_t> rank = rankIndex(*capture, view.rank);
    m_ranks->setCurrentIndex(rank ? static_cast<int>(*rank) + 1 : 0);
    const auto step =
        std::ranges::find(m_stepNumbers, view.step, [](std::int64_t number) { return std::optional(number); });
    m_steps->setCurrentIndex(step == m_stepNumbers.end() ? 0 : static_cast<int>(step - m_stepNumbers.begin()) + 1);

    // The diff has ranks and steps for each of its sides, a benchmark has none, and a query names its own.
    const bool applies = view.tab != Tab::Diff && view.tab != Tab::Benchmark && view.tab != Tab::Query;
    m_ranks->setEnabled(applies);
    m_steps->setEnabled(applies);
}

void ScopeBar::fillCaptureMenu()
{
    QMenu& menu = *m_capture->menu();
    menu.clear();
    for (const std::shared_ptr<const Capture>& capture : m_captures.captures()) {
        const std::string ranks = formatCount(capture->ranks.size(), "rank");
        QAction* action = menu.addAction(buttonText(elideMiddle(capture->name, 60)) + '\t' + qs(ranks), this,
                                         [this, capture = std::weak_ptr(capture)] {
                                             if (!capture.expired() && capture.lock() != m_session.request().capture)
                                                 m_session.show(capture.lock());
                                         });
        action->setToolTip(plainTip(capture->ranks.front().file));
        if (capture == m_session.request().capture)
            action->setIcon(iconNamed("check", Ink::Accent));
    }
    for (const CaptureStore::Load& load : m_captures.loads())
        menu.addAction(tr("Cancel “%1”").arg(buttonText(elideMiddle(load.activity.toStdString(), 60))), load.job,
                       &BackgroundTask::cancel);
    menu.addSeparator();
    menu.addActions(m_captureActions);
}

} // namespace ringfire::ui
