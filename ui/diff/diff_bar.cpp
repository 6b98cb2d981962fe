#include "ui/diff/diff_bar.h"

#include "core/analysis/diff/diff_view.h"
#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/view_request.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/flame_parts/drawing_options.h"
#include "ui/session/capture_store.h"
#include "ui/widgets/buttons.h"

#include <QMenu>

#include <algorithm>

namespace ringfire::ui {
namespace {

constexpr std::size_t kLongestSideName = 22;

/// What sets a side apart from the other.
std::string sideName(const DiffSide& side, const DiffSide& other)
{
    std::vector<std::string> parts;
    if (side.capture != other.capture || (!side.filter.rank && !side.filter.step && !side.filter.device))
        parts.push_back(side.capture->name);
    if (side.filter.rank)
        parts.push_back(side.capture->ranks[*side.filter.rank].label());
    if (side.filter.step)
        parts.push_back("step " + std::to_string(*side.filter.step));
    if (side.filter.device)
        parts.push_back(deviceLabel(*side.filter.device));
    return elideMiddle(join(parts, ", "), kLongestSideName);
}

} // namespace

DiffBar::DiffBar(Session& session, const CaptureStore& captures)
    : m_session(session)
    , m_captures(captures)
    , m_base(buildSide("Baseline", &Sides<DiffSide>::base))
    , m_candidate(buildSide("Candidate", &Sides<DiffSide>::candidate))
    , m_metric(optionBox("DiffMetric", tr("What is compared"), 20))
    , m_domain(new Chip({}))
{
    QToolButton* swap = iconButton("DiffSwap", "swap", tr("Exchange baseline and candidate"));
    connect(swap, &QToolButton::clicked, this,
            [this] { chooseSides({m_request.sides.candidate, m_request.sides.base}); });
    connect(m_metric, &QComboBox::activated, this, [this](int index) {
        const Metric metric = m_metrics.at(static_cast<std::size_t>(index));
        m_session.change([metric](ViewState& view) { view.diff.metric = infoOf(metric).name; });
    });
    m_domain->setObjectName("DiffDomain");
    m_domain->setToolTip(tr("The graph holds only this domain. Click to see them all."));
    connect(m_domain, &QToolButton::clicked, this,
            [this] { m_session.change([](ViewState& view) { view.diff.domain.reset(); }); });
    for (QWidget* control : std::initializer_list<QWidget*>{m_base, swap, m_candidate, m_metric, m_domain})
        add(control);
    buildOptions();

    connect(&captures, &CaptureStore::changed, this, &DiffBar::followView);
    connect(&session, &Session::viewChanged, this, &DiffBar::followView);
    m_request = diffRequestOf(session.view(), sidesInForce(), session.request().rules);
    refresh();
}

QToolButton* DiffBar::buildSide(const char* name, Side side)
{
    QToolButton* button = menuButton(name, name);
    button->setMinimumWidth(4 * kWide);
    connect(button->menu(), &QMenu::aboutToShow, this, [this, button, side] { listSide(*button->menu(), side); });
    return button;
}

void DiffBar::listSide(QMenu& menu, Side side)
{
    menu.clear();
    qDeleteAll(menu.findChildren<QMenu*>());
    const DiffSide chosen = m_request.sides.*side;
    if (!chosen.capture)
        return;
    // An entry outlives its menu's showing, and must not keep a closed capture alive.
    const auto list = [&](QMenu& into, const QString& text, const std::shared_ptr<const Capture>& capture,
                          const Filter& filter) {
        QAction* action = into.addAction(text, this, [this, side, filter, weak = std::weak_ptr(capture)] {
            Sides<DiffSide> sides = m_request.sides;
            sides.*side = {weak.lock(), filter};
            chooseSides(sides);
        });
        action->setCheckable(true);
        action->setChecked(chosen == DiffSide{capture, filter});
    };
    const auto listFilter = [&](QMenu& into, const QString& text, auto field, auto value) {
        Filter filter = chosen.filter;
        filter.*field = value;
        list(into, text, chosen.capture, filter);
    };

    const auto& captures = m_captures.captures();
    for (const auto& capture : captures) {
        QString text = buttonText(elideMiddle(capture->name, 60));
        if (std::ranges::count(captures, capture->name, &Capture::name) > 1)
            text += QString(" (%1)").arg(menu.actions().size() + 1);
        list(menu, text, capture, capture == chosen.capture ? chosen.filter : Filter());
    }
    menu.addSeparator();
    if (const std::vector<Rank>& ranks = chosen.capture->ranks; ranks.size() > 1) {
        QMenu& part = *menu.addMenu(tr("Rank"));
        listFilter(part, tr("All %1 ranks").arg(ranks.size()), &Filter::rank, std::nullopt);
        for (std::size_t rank = 0; rank < ranks.size(); ++rank)
            listFilter(part, buttonText(ranks[rank].label()), &Filter::rank, rank);
    }
    if (const std::vector<std::int64_t> steps = stepNumbers(*chosen.capture); !steps.empty()) {
        QMenu& part = *menu.addMenu(tr("Step"));
        listFilter(part, tr("All steps"), &Filter::step, std::nullopt);
        for (const std::int64_t step : steps)
            listFilter(part, tr("step %1").arg(step), &Filter::step, step);
    }
    const std::vector<int> devices = deviceNumbers(*chosen.capture);
    if ((devices.size() > 1 && infoOf(m_request.metric).unit == Unit::Size) || chosen.filter.device) {
        QMenu& part = *menu.addMenu(tr("Device"));
        listFilter(part, tr("Default device"), &Filter::device, std::nullopt);
        for (const int device : devices)
            listFilter(part, qs(deviceLabel(device)), &Filter::device, device);
    }
}

void DiffBar::buildOptions()
{
    QMenu& menu = options();
    addViewToggle(
        menu, m_session, tr("Bottom up"),
        tr("The innermost frames stand on top, so a function stays one box when its callers change"),
        [](const ViewState& view) { return view.flame.direction == Direction::BottomUp; },
        [](ViewState& view) {
            const bool wasUp = view.flame.direction == Direction::BottomUp;
            view.flame.direction = wasUp ? Direction::TopDown : Direction::BottomUp;
        });
    menu.addSeparator();
    for (const auto& [text, frames] : {std::pair(tr("All frames"), FrameView::Tidy),
                                       {tr("My code"), FrameView::MyCode},
                                       {tr("Python only"), FrameView::PythonOnly},
                                       {tr("Hide Python"), FrameView::NoPython}}) {
        QAction* action = menu.addAction(text, this, [this, wanted = frames] {
            // Where only one side has Python, Tidy stands for hiding it.
            const bool insists =
                wanted == FrameView::Tidy && fairFrameView(m_request.sides, m_request.metric) != wanted;
            m_session.change([&](ViewState& view) { view.flame.frames = insists ? FrameView::All : wanted; });
        });
        action->setCheckable(true);
        m_frameOptions.emplace_back(action, frames);
    }
    menu.addSeparator();
    m_perRank = addViewToggle(
        menu, m_session, tr("Per rank"), {}, [](const ViewState& view) { return view.diff.perRank; },
        [](ViewState& view) { view.diff.perRank = !view.diff.perRank; });
    m_wholeTotals = addViewToggle(
        menu, m_session, tr("Whole totals"), {}, [](const ViewState& view) { return view.diff.wholeTotals; },
        [](ViewState& view) { view.diff.wholeTotals = !view.diff.wholeTotals; });
    menu.addSeparator();
    addDrawingOptions(menu, m_session);
    connect(&menu, &QMenu::aboutToShow, this, &DiffBar::describeOptions);
}

void DiffBar::describeOptions()
{
    const Sides<DiffSide>& sides = m_request.sides;
    if (!sides.base.capture)
        return;
    const FrameView inForce = m_request.flame.frames == FrameView::All ? FrameView::Tidy : m_request.flame.frames;
    for (const auto& [action, frames] : m_frameOptions) {
        const QString whyNot = qs(whyNoFrameView(sides, m_request.metric, frames));
        action->setChecked(frames == inForce);
        action->setEnabled(whyNot.isEmpty());
        action->setToolTip(whyNot);
    }
    const auto isSum = [](const DiffSide& side) { return !side.filter.rank && side.capture->ranks.size() > 1; };
    m_perRank->setEnabled(isSum(sides.base) || isSum(sides.candidate) || m_request.perRank);
    m_perRank->setToolTip(m_perRank->isEnabled() ? tr("The mean of a side's ranks, in place of their sum")
                                                 : tr("Each side is one rank."));
    m_wholeTotals->setEnabled(stepCountsDiffer(sides, m_request.metric));
    m_wholeTotals->setToolTip(
        m_wholeTotals->isEnabled()
            ? tr("Compare totals instead of time per step, although the sides have different numbers of steps")
            : tr("These are whole totals already."));
}

void DiffBar::chooseSides(const Sides<DiffSide>& sides)
{
    if (!sides.base.capture || !sides.candidate.capture)
        return;
    m_session.change([&](ViewState& view) {
        view.base = writeSide(m_session.keyOf(sides.base.capture), sides.base);
        view.candidate = writeSide(m_session.keyOf(sides.candidate.capture), sides.candidate);
    });
}

Sides<DiffSide> DiffBar::sidesInForce() const
{
    const auto read = [this](const std::optional<WrittenSide>& side) -> DiffSide {
        const std::shared_ptr<const Capture> capture = side ? m_session.captureOf(side->capture) : nullptr;
        if (!capture)
            return {};
        return {capture, {.rank = rankIndex(*capture, side->rank), .step = side->step, .device = side->device}};
    };
    const Sides<DiffSide> picked{read(m_session.view().base), read(m_session.view().candidate)};
    return picked.base.capture && picked.candidate.capture ? picked : firstSidesOf(m_captures.captures());
}

void DiffBar::followView()
{
    const Sides<DiffSide> sides = sidesInForce();
    // While another view is shown, all that matters is to let go of a capture that was closed.
    if (m_session.view().tab != Tab::Diff && sides == m_request.sides)
        return;
    m_request = diffRequestOf(m_session.view(), sides, m_session.request().rules);
    refresh();
    emit changed();
}

void DiffBar::refresh()
{
    const auto& [base, candidate] = m_request.sides;
    setEnabled(base.capture != nullptr);
    m_domain->setVisible(m_request.domain.has_value());
    m_domain->setText(tr("Only %1").arg(buttonText(m_request.domain.value_or(""))));
    m_metrics = base.capture ? sharedMetrics(m_request.sides) : std::vector<Metric>();
    QStringList titles;
    for (const Metric metric : m_metrics)
        titles << qs(infoOf(metric).title);
    showOptions(*m_metric, titles,
                static_cast<int>(std::ranges::find(m_metrics, m_request.metric) - m_metrics.begin()));

    const auto name = [](QToolButton& button, const QString& role, const DiffSide& side, const DiffSide& other) {
        button.setText(side.capture ? role + ": " + buttonText(sideName(side, other)) : role);
        button.setToolTip(side.capture ? plainTip(side.describe()) : QString());
    };
    name(*m_base, tr("Baseline"), base, candidate);
    name(*m_candidate, tr("Candidate"), candidate, base);
}

} // namespace ringfire::ui
