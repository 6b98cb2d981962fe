#include "ui/memory/memory_panel.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/metrics/memory_metrics.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/memory/live_pane.h"
#include "ui/memory/memory_chart.h"
#include "ui/session/choice_named.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/chart_legend.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

/// As a ViewState spells them, by MemoryAxis.
constexpr std::array<std::string_view, 2> kMemoryAxisNames{"time", "events"};

} // namespace

MemoryPanel::MemoryPanel(Session& session)
    : m_session(session)
    , m_landmarks(new Segmented("MemoryMoment", tr("Moment"), {tr("Peak"), tr("OOM"), tr("End")}))
    , m_axis(new Segmented("MemoryAxis", tr("Horizontal axis"), {tr("Time"), tr("Events")}))
    , m_device(optionBox("MemoryDevice", tr("Device"), 26))
    , m_zoomOut(textButton("MemoryZoomOut", tr("Zoom out")))
    , m_hint(elidedLabel("MemoryHint"))
    , m_frames(new QActionGroup(this))
    , m_notes(new MemoryNotes)
    , m_picture(new QWidget)
    , m_chart(new MemoryChart)
    , m_legend(new ChartLegend("MemoryLegend"))
    , m_live(new LivePane(session))
    , m_advice(elidedLabel("MemoryAdvice"))
{
    m_advice->setFont(fontOf(TextStyle::Small));
    m_advice->setForegroundRole(QPalette::PlaceholderText);
    m_picture->setAutoFillBackground(true);
    layOutColumn(m_picture, {0, 0, 0, kTight}, 0, {{m_chart, 1}, m_legend});
    QSplitter* panes = splitter(Qt::Vertical, {m_picture, m_live});
    panes->setSizes({6400, 3600});
    auto* body = layOutColumn(nullptr, {kMargin, 0, kMargin, kTight}, kTight, {m_notes});
    body->addSpacing(kTight);
    body->addWidget(panes, 1);
    body->addWidget(m_advice);
    layOutColumn(this, {}, 0, {buildBar(), {body, 1}});
    setFocusProxy(m_chart);

    connect(m_chart, &MemoryChart::momentPicked, this, &MemoryPanel::pick);
    connect(m_chart, &MemoryChart::activated, this, &MemoryPanel::showInFlame);
    connect(m_chart, &MemoryChart::zoomed, this, &MemoryPanel::recordZoom);
    connect(m_notes, &MemoryNotes::growthChosen, this, &MemoryPanel::showGrowth);
    connect(m_notes, &MemoryNotes::deviceChosen, this, &MemoryPanel::chooseDevice);
    for (BackgroundTask* task : {&m_task, &m_chart->task()})
        session.watch(*task, {Tab::Memory});
    connect(&session, &Session::lookChanged, this, &MemoryPanel::present);
    connect(&session, &Session::viewChanged, this, &MemoryPanel::followChoices);
}

QWidget* MemoryPanel::buildBar()
{
    m_landmarks->describe(static_cast<int>(Landmark::Peak), tr("List what is live at the peak"));
    m_landmarks->describe(static_cast<int>(Landmark::Oom), tr("List what is live at the next failure to allocate"));
    m_landmarks->describe(static_cast<int>(Landmark::End), tr("List what is live at the end"));
    m_axis->describe(static_cast<int>(MemoryAxis::Events),
                     tr("Gives each allocation and each free the same width, so that pauses take no room"));
    m_zoomOut->setToolTip(tr("Show the whole history (0)"));
    m_hint->setText(tr("Click a moment, or drag to zoom"));
    m_hint->setForegroundRole(QPalette::PlaceholderText);
    connect(m_landmarks, &Segmented::chosen, this, [this](int index) { pickLandmark(toId<Landmark>(index)); });
    connect(m_axis, &Segmented::chosen, this, [this](int index) {
        if (!m_listing || toId<MemoryAxis>(index) == axis())
            return;
        m_session.change([&](ViewState& view) {
            view.memory.axis = kMemoryAxisNames.at(index);
            view.memory.visible.reset();
        });
    });
    connect(m_device, &QComboBox::activated, this, [this](int index) {
        if (m_view.device)
            chooseDevice(m_view.memory().devices.at(index).number);
    });
    connect(m_zoomOut, &QToolButton::clicked, m_chart, &MemoryChart::zoomOut);

    auto* bar = new ViewBar;
    for (QWidget* control : QList<QWidget*>{m_device, m_landmarks, m_axis, m_zoomOut})
        bar->add(control);
    bar->add(m_hint, 1);
    addFrameChoices(bar->options());
    return bar;
}

void MemoryPanel::addFrameChoices(QMenu& menu)
{
    for (const auto& [frames, title] :
         {std::pair(FrameView::Tidy, tr("Frames without the interpreter and the allocator")),
          {FrameView::MyCode, tr("Frames of my code")},
          {FrameView::PythonOnly, tr("Python frames")},
          {FrameView::All, tr("All frames")}}) {
        QAction* action = menu.addAction(title, this, [this, chosen = frames] {
            m_session.change([&](ViewState& view) { view.flame.frames = chosen; });
        });
        action->setCheckable(true);
        action->setData(static_cast<int>(frames));
        m_frames->addAction(action);
    }
}

void MemoryPanel::showDevice(const DeviceView& view)
{
    const SceneRequest& request = m_session.scene()->request;
    const bool sameDevice = m_view.device == view.device;
    m_view = view;
    if (!sameDevice) {
        m_wantedSite.reset();
        fitControlsToDevice();
    }
    m_moment = momentOf(view.rank(), *view.device, request.metric, filter()).value_or(view.device->peak);
    for (QAction* action : m_frames->actions())
        action->setChecked(action->data() == static_cast<int>(request.flame.frames));
    list();
}

void MemoryPanel::clear()
{
    m_task.cancel();
    m_view = {};
    m_findings.reset();
    m_listing.reset();
    m_chart->clear();
    m_legend->setEntries({});
    m_live->showListing(nullptr);
    m_live->setHeadline({});
    m_notes->hide();
    m_advice->hide();
}

QImage MemoryPanel::picture() const
{
    return m_picture->grab().toImage();
}

void MemoryPanel::fitControlsToDevice()
{
    const std::vector<DeviceMemory>& devices = m_view.memory().devices;
    QStringList labels;
    for (const DeviceMemory& device : devices) {
        labels << qs(deviceLabel(device.number) + ": " + formatWeight(device.live[device.peak], Unit::Size)
                     + (device.ooms.empty() ? "" : ", OOM"));
    }
    showOptions(*m_device, devices.size() > 1 ? labels : QStringList(),
                static_cast<int>(m_view.device - devices.data()));

    const bool hasHistory = m_view.device->lastMoment() > 1;
    for (QWidget* part : QList<QWidget*>{m_landmarks, m_zoomOut, m_hint, m_chart})
        part->setVisible(hasHistory);
    m_picture->setMaximumHeight(hasHistory ? QWIDGETSIZE_MAX : 2 * rowHeight());
    m_axis->setVisible(hasHistory && !m_view.device->times.empty());
    m_landmarks->setOptionVisible(static_cast<int>(Landmark::Oom), !m_view.device->ooms.empty());
}

Filter MemoryPanel::filter() const
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    Filter filter = scene && scene->request.capture == m_view.capture ? scene->request.filter : Filter();
    filter.rank = m_view.rankIndex;
    return filter;
}

Moment MemoryPanel::peak() const
{
    return momentOf(m_view.rank(), *m_view.device, Metric::PeakBytes, filter()).value_or(m_view.device->peak);
}

MemoryAxis MemoryPanel::axis() const
{
    if (m_listing->view.device->times.empty())
        return MemoryAxis::Events;
    return choiceNamed(kMemoryAxisNames, m_session.view().memory.axis, m_findings->axis);
}

void MemoryPanel::followChoices()
{
    // A new scene does all this when it comes.
    if (isVisible() && m_session.scene() && m_session.scene()->request == m_session.request())
        list();
}

void MemoryPanel::list()
{
    if (!m_view.device || !m_session.scene())
        return;
    const LiveListing wanted{m_view, nullptr, m_moment, liveGroupingOf(m_session.view()),
                             m_session.scene()->request.flame.frames};
    const auto inputs = [](const LiveListing& l) { return std::tie(l.view, l.moment, l.grouping, l.frames); };
    if (m_listing && inputs(*m_listing) == inputs(wanted)) {
        m_task.cancel();
        presentChart();
        presentPart();
        return revealWantedSite();
    }
    m_task.start([this, wanted, earlier = m_findings](Progress& progress) {
        const auto findings = earlier && earlier->device == wanted.view.device
            ? earlier
            : std::make_shared<const DeviceFindings>(wanted.view, progress);
        const auto listing = std::make_shared<LiveListing>(wanted);
        listing->lines = findings->lines;
        listing->groups = liveGroups(wanted.view, *findings->lines, wanted.moment, wanted.grouping, progress);
        listing->domains = liveGroups(wanted.view, *findings->lines, wanted.moment, LiveGrouping::Domain, progress);
        for (const std::size_t domain : wanted.view.domains()) {
            if (std::ranges::count(listing->domains, domain, &LiveGroup::domain) == 0)
                listing->domains.push_back({wanted.view.verdicts->domains()[domain], 0, domain});
        }
        return [this, findings, listing] {
            m_findings = findings;
            m_listing = listing;
            present();
            revealWantedSite();
        };
    });
}

void MemoryPanel::present()
{
    if (!m_listing)
        return;
    m_notes->showFindings(*m_findings, *m_listing);
    m_notes->show();
    showText(*m_advice, adviceOnRecording(*m_findings));
    m_live->showListing(m_listing);
    presentChart();
    presentLegend();
    presentPart();
}

void MemoryPanel::presentChart()
{
    const MemoryChoices& choices = m_session.view().memory;
    // A zoom along time means nothing on a device that has only events.
    const bool isOnThisAxis = choices.axis.empty() || choices.axis == kMemoryAxisNames[toIndex(axis())];
    std::optional<AxisRange> range;
    if (choices.visible && isOnThisAxis)
        range = AxisRange{choices.visible->front(), choices.visible->back()};
    m_axis->setCurrent(static_cast<int>(axis()));
    m_zoomOut->setEnabled(range.has_value());
    m_chart->showDevice(m_listing->view, axis(), range, m_session.look().theme);
    m_chart->setMoment(m_listing->moment);
}

void MemoryPanel::presentLegend()
{
    constexpr std::size_t kMostDomains = 16;
    const auto sizeText = [](Bytes bytes) { return qs(formatWeight(bytes, Unit::Size)); };
    // In an order that the moment does not change.
    std::map<std::size_t, ChartLegend::Entry> byDomain;
    for (const LiveGroup& domain :
         std::span(m_listing->domains).first(std::min(m_listing->domains.size(), kMostDomains))) {
        const QColor color(m_listing->view.verdicts->rules().colorOf(domain.label, m_session.look().theme));
        byDomain[domain.domain] = {qs(printable(domain.label)), color, ChartLegend::Key::Square,
                                   sizeText(domain.bytes)};
    }
    QList<ChartLegend::Entry> entries;
    for (const auto& [domain, entry] : byDomain)
        entries << entry;
    if (const std::optional<Bytes> reserved = m_listing->view.device->reservedAt(m_listing->moment))
        entries << ChartLegend::Entry{tr("Reserved"), {}, ChartLegend::Key::Line, sizeText(*reserved)};
    m_legend->setEntries(entries);
}

void MemoryPanel::presentPart()
{
    if (m_listing->view.device != m_view.device)
        return;
    const DeviceMemory& device = *m_view.device;
    const Moment moment = m_listing->moment;
    const Filter chosen = filter();
    const std::optional<MomentRange> part = passingMoments(m_view.rank(), device, chosen);
    const bool isNarrowed = chosen.step || chosen.times;
    m_chart->setPart(isNarrowed ? part : std::nullopt);

    const bool atOom = std::ranges::binary_search(device.ooms, moment, {}, &OutOfMemory::moment);
    const std::array isAt{moment == peak(), atOom, moment == device.lastMoment()};
    // A moment can be several of them, and the one that was clicked stays.
    if (m_landmarks->current() < 0 || !isAt.at(m_landmarks->current())) {
        const auto* first = std::ranges::find(isAt, true);
        m_landmarks->setCurrent(first == isAt.end() ? -1 : static_cast<int>(first - isAt.begin()));
    }

    QString text = tr("%1 live at %2");
    if (!part)
        text = tr("The %1 lies outside this history. ").arg(chosen.times ? tr("range") : tr("step")) + text;
    else if (moment == device.peak && device.lastMoment() > 1)
        text = tr("%1 live at the peak, %2");
    else if (isNarrowed && moment == peak())
        text = chosen.times ? tr("%1 live at the range's peak, %2") : tr("%1 live at the step's peak, %2");
    m_live->setHeadline(text.arg(qs(formatWeight(device.live[moment], Unit::Size)), qs(device.describe(moment))));
}

void MemoryPanel::pick(Moment moment)
{
    if (!m_view.device || m_session.request().capture != m_view.capture)
        return;
    m_session.change([&](ViewState& view) {
        if (moment == peak()) {
            // This view shows the peak unasked, so a metric of time can stay for the others.
            if (const auto metric = metricNamed(view.metric); metric && infoOf(*metric).unit == Unit::Size)
                view.metric = infoOf(Metric::PeakBytes).name;
            return;
        }
        view.metric = infoOf(Metric::LiveBytes).name;
        view.moment = moment;
        view.rank = rankNumber(*m_view.capture, m_view.rankIndex);
    });
    m_chart->reveal(moment);
}

void MemoryPanel::pickLandmark(Landmark landmark)
{
    if (!m_view.device)
        return;
    const std::vector<OutOfMemory>& ooms = m_view.device->ooms;
    if (landmark != Landmark::Oom)
        return pick(landmark == Landmark::Peak ? peak() : m_view.device->lastMoment());
    const auto next = std::ranges::upper_bound(ooms, m_moment, {}, &OutOfMemory::moment);
    pick(next == ooms.end() ? ooms.front().moment : next->moment);
}

void MemoryPanel::chooseDevice(int number)
{
    if (!m_view.device || m_session.request().capture != m_view.capture)
        return;
    m_session.change([&](ViewState& view) {
        view.device = number;
        view.rank = rankNumber(*m_view.capture, m_view.rankIndex);
        view.memory.visible.reset();
    });
}

void MemoryPanel::recordZoom(std::optional<AxisRange> range)
{
    m_zoomOut->setEnabled(range.has_value());
    if (!m_listing || m_session.request().capture != m_view.capture)
        return;
    m_session.record([&](ViewState& view) {
        view.memory.axis = kMemoryAxisNames[toIndex(axis())];
        view.memory.visible = range ? std::optional(std::array{range->from, range->to}) : std::nullopt;
    });
}

void MemoryPanel::showInFlame()
{
    const SceneRequest& request = m_session.request();
    m_session.change([&](ViewState& view) {
        view.tab = Tab::Flame;
        view.metric = infoOf(request.metric).name;
        view.rank = rankNumber(*request.capture, request.filter.rank);
    });
}

void MemoryPanel::showGrowth(std::size_t index)
{
    if (!m_findings || m_findings->device != m_view.device)
        return;
    const Growth growth = m_findings->growth.at(index);
    m_session.amend([](ViewState& view) { view.memory.page.clear(); });
    pick(growth.moment);
    m_wantedSite = growth.site;
    if (!m_session.isBusy())
        list();
}

void MemoryPanel::revealWantedSite()
{
    if (const std::optional<SiteId> site = std::exchange(m_wantedSite, {}))
        m_live->reveal(*site);
}

} // namespace ringfire::ui
