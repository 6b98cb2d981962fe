#include "ui/flame/flame_bar.h"

#include "core/analysis/flame/view_request.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/flame_parts/drawing_options.h"
#include "ui/widgets/segmented.h"

#include <QMenu>

namespace ringfire::ui {
namespace {

constexpr std::array kSegmentViews{FrameView::Modules, FrameView::MyCode, FrameView::Tidy};

QString whyNoFrames(const SceneRequest& request, FrameView view)
{
    return qs(whyNoFrameView(*request.capture, request.metric, view));
}

QString whyNoAddedFrames(const SceneRequest& request)
{
    return infoOf(request.metric).unit == Unit::Time ? QString()
                                                     : FlameBar::tr("This is only for the metrics of time.");
}

QString whyNoLayers(const SceneRequest& request)
{
    if (request.flame.frames == FrameView::Modules)
        return FlameBar::tr("Modules always shows backward by layer.");
    if (std::ranges::all_of(request.capture->ranks, [](const Rank& rank) { return rank.backwardLinks.empty(); }))
        return FlameBar::tr("This capture links no backward work to its forward pass.");
    return whyNoAddedFrames(request);
}

QString whyNoWaits(const SceneRequest& request)
{
    const auto hasCalls = [](const Rank& rank) { return !rank.collectives.calls.empty(); };
    if (std::ranges::count_if(request.capture->ranks, hasCalls) < 2)
        return FlameBar::tr(
            "Wait time is found by comparing ranks. Open the traces of two or more that share collectives.");
    return whyNoAddedFrames(request);
}

} // namespace

FlameBar::FlameBar(Session& session)
    : m_session(session)
    , m_metric(optionBox("Metric", tr("What the width of a box measures"), 20))
    , m_direction(new Segmented("Direction", tr("Direction"), {tr("Top down"), tr("Bottom up")}))
    , m_frames(new Segmented("Frames", tr("Frames"), {tr("Modules"), tr("My code"), tr("All frames")}))
{
    add(m_metric);
    add(m_direction);
    add(m_frames);
    m_direction->describe(0, tr("Callers stand above what they call"));
    m_direction->describe(1, tr("The innermost frames stand on top, with their callers beneath"));
    connect(m_metric, &QComboBox::activated, this,
            [this](int index) { chooseMetric(m_metrics.at(static_cast<std::size_t>(index))); });
    connect(m_direction, &Segmented::chosen, this, [this](int index) {
        m_session.change([index](ViewState& view) { view.flame.direction = toId<Direction>(index); });
    });
    connect(m_frames, &Segmented::chosen, this, [this](int index) {
        m_session.change([index](ViewState& view) { view.flame.frames = kSegmentViews.at(index); });
    });
    buildOptions();
    connect(&session, &Session::requestChanged, this, &FlameBar::refresh);
    refresh();
}

void FlameBar::addConditional(QAction* action, const std::function<QString(const SceneRequest&)>& whyNot)
{
    m_conditionals.push_back({action, action->toolTip(), whyNot});
}

void FlameBar::addFrameOption(const QString& text, const QString& meaning, FrameView view)
{
    const auto isOn = [this, view](const ViewState&) { return m_session.request().flame.frames == view; };
    const auto flip = [view](ViewState& state) {
        state.flame.frames = state.flame.frames == view ? FrameView::Tidy : view;
    };
    addConditional(addViewToggle(options(), m_session, text, meaning, isOn, flip), [view](const SceneRequest& request) {
        const auto& rows = request.capture->frames.rows();
        const bool hidesNothing = view == FrameView::All && request.flame.frames != view
            && std::ranges::count(rows, FrameKind::Native, &FrameTable::Row::kind) == 0;
        return hidesNothing ? tr("This capture has no native frames, so none is hidden.") : whyNoFrames(request, view);
    });
}

void FlameBar::buildOptions()
{
    QMenu& menu = options();
    QMenu* tracks = menu.addMenu(tr("Thread or stream"));
    tracks->setObjectName("Tracks");
    tracks->menuAction()->setToolTip(tr("A kernel counts for its stream, and for the thread that launched it"));
    connect(tracks, &QMenu::aboutToShow, this, [this, tracks] { listTracks(*tracks); });
    addConditional(tracks->menuAction(), [](const SceneRequest& request) {
        return trackLabels(*request.capture, request.metric).size() > 1 ? QString()
                                                                        : tr("There is no other to choose.");
    });
    QMenu* devices = menu.addMenu(tr("Device"));
    devices->setObjectName("Devices");
    devices->menuAction()->setToolTip(tr("The device whose memory is shown"));
    connect(devices, &QMenu::aboutToShow, this, [this, devices] { listDevices(*devices); });
    addConditional(devices->menuAction(), [](const SceneRequest& request) {
        if (infoOf(request.metric).unit != Unit::Size)
            return tr("This is only for the metrics of memory.");
        return deviceNumbers(*request.capture, request.filter.rank).size() > 1 ? QString()
                                                                               : tr("There is no other to choose.");
    });

    menu.addSeparator();
    addFrameOption(tr("Python only"), tr("Hides operators, kernels and native frames"), FrameView::PythonOnly);
    addFrameOption(tr("Hide Python"), tr("Leaves operators, kernels and native frames"), FrameView::NoPython);
    addFrameOption(
        tr("Include allocator and interpreter frames"),
        tr("Show the native frames of the unwinder, the allocator and the interpreter, which are normally hidden"),
        FrameView::All);

    menu.addSeparator();
    addConditional(addViewToggle(
                       menu, m_session, tr("Backward by layer"),
                       tr("Puts backward work under the modules of its forward pass"),
                       [](const ViewState& view) { return view.stacks.backwardByLayer; },
                       [](ViewState& view) { view.stacks.backwardByLayer = !view.stacks.backwardByLayer; }),
                   whyNoLayers);
    addConditional(addViewToggle(
                       menu, m_session, tr("Split wait and transfer"),
                       tr("Shows how long each collective waited for its last rank, apart from moving data"),
                       [](const ViewState& view) { return view.stacks.splitWait; },
                       [](ViewState& view) { view.stacks.splitWait = !view.stacks.splitWait; }),
                   whyNoWaits);
    QAction* byRule = menu.addAction(tr("Colour by rule"), this, [this](bool isOn) {
        m_session.changeLook([isOn](Look& look) { look.mode = isOn ? ColorMode::ByRule : ColorMode::ByDomain; });
    });
    byRule->setToolTip(tr("Give each rule a colour of its own, instead of each domain"));
    byRule->setCheckable(true);
    connect(&m_session, &Session::lookChanged, byRule,
            [this, byRule] { byRule->setChecked(m_session.look().mode == ColorMode::ByRule); });

    menu.addSeparator();
    m_drawingActions = addDrawingOptions(menu, m_session);
}

void FlameBar::listTracks(QMenu& menu)
{
    menu.clear();
    const SceneRequest& request = m_session.request();
    const auto list = [&](const QString& text, const std::optional<std::string>& track) {
        QAction* action = menu.addAction(
            text, this, [this, track] { m_session.change([&](ViewState& view) { view.track = track; }); });
        action->setCheckable(true);
        action->setChecked(request.filter.track == track);
    };
    list(tr("All threads and streams"), {});
    for (const std::string& label :
         request.capture ? trackLabels(*request.capture, request.metric) : std::vector<std::string>())
        list(buttonText(elideMiddle(label, 60)), label);
}

void FlameBar::listDevices(QMenu& menu)
{
    menu.clear();
    const SceneRequest& request = m_session.request();
    const auto list = [&](const QString& text, std::optional<int> device) {
        QAction* action = menu.addAction(
            text, this, [this, device] { m_session.change([&](ViewState& view) { view.device = device; }); });
        action->setCheckable(true);
        action->setChecked(request.filter.device == device);
    };
    list(tr("Default device"), {});
    for (const int device : request.capture ? deviceNumbers(*request.capture, request.filter.rank) : std::vector<int>())
        list(qs(deviceLabel(device)), device);
}

void FlameBar::chooseMetric(Metric metric)
{
    const std::vector<std::string> tracks = trackLabels(*m_session.request().capture, metric);
    m_session.change([&](ViewState& view) {
        if (view.track && std::ranges::count(tracks, *view.track) == 0)
            view.track.reset();
        view.metric = infoOf(metric).name;
    });
}

void FlameBar::refresh()
{
    // A rule edit or a search changes nothing here, and is not to pay for a look at every frame.
    SceneRequest request = m_session.request();
    request.rules.reset();
    request.search.clear();
    setEnabled(request.capture != nullptr);
    if (std::exchange(m_described, request) == request || !request.capture)
        return;

    m_metrics = metricsOf(*request.capture);
    QStringList titles;
    for (const Metric metric : m_metrics)
        titles << qs(infoOf(metric).title);
    showOptions(*m_metric, titles, static_cast<int>(std::ranges::find(m_metrics, request.metric) - m_metrics.begin()));
    m_direction->setCurrent(static_cast<int>(request.flame.direction));

    const QStringList meanings{
        tr("The model: its modules, operators and kernels, with repeated layers merged and backward work under its "
           "step"),
        tr("Your own Python, with the operators and kernels under it. Libraries are recognised by their paths"),
        tr("Python, operators, kernels and native frames")};
    int current = -1;
    for (int index = 0; index < meanings.size(); ++index) {
        const QString whyNot = whyNoFrames(request, kSegmentViews.at(index));
        m_frames->describe(index, whyNot.isEmpty() ? meanings[index] : whyNot, whyNot.isEmpty());
        current = kSegmentViews.at(index) == request.flame.frames ? index : current;
    }
    m_frames->setCurrent(current);

    for (const Conditional& option : m_conditionals) {
        const QString whyNot = option.whyNot(request);
        option.action->setEnabled(whyNot.isEmpty());
        option.action->setToolTip(whyNot.isEmpty() ? option.meaning : whyNot);
    }
}

} // namespace ringfire::ui
