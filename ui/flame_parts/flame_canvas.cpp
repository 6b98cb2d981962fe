#include "ui/flame_parts/flame_canvas.h"

#include "core/analysis/flame/box_calls.h"
#include "core/analysis/overview/contents.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/colors.h"

namespace ringfire::ui {
namespace {

BoxPaint::Emphasis emphasisOf(const Scene& scene, std::optional<std::size_t> litRule, std::span<const FrameId> frames,
                              const Mix& mix)
{
    using Emphasis = BoxPaint::Emphasis;
    const auto isFound = [&](FrameId frame) { return scene.search->matches[toIndex(frame)] != 0; };
    if (!scene.request.search.empty() && std::ranges::none_of(frames, isFound))
        return Emphasis::Dimmed;
    if (!litRule)
        return Emphasis::Plain;
    const auto rule = static_cast<RuleIndex>(*litRule);
    const auto isMatched = [&](FrameId frame) {
        return std::ranges::binary_search(scene.verdicts->framesMatching(rule), frame);
    };
    if (std::ranges::any_of(frames, isMatched))
        return std::ranges::count(mix, rule, &RuleWeight::rule) > 0 ? Emphasis::Outlined : Emphasis::Hatched;
    return mix.size() == 1 && mix[0].rule == rule ? Emphasis::Plain : Emphasis::Dimmed;
}

Weight weightOfTile(const Flame& flame, const Tile& tile)
{
    return flame.weightBefore(tile.endStack) - flame.weightBefore(tile.firstStack);
}

QString flameTipRow(const QString& title, const QString& rich)
{
    return "<tr><td><nobr>" + htmlDim(title) + "&nbsp;</nobr></td><td><nobr>" + rich + "</nobr></td></tr>";
}

/// Nothing where no call is recorded.
QString flameTipCalls(const Scene& scene, BoxId box)
{
    const Calls calls = callsOf(scene, box);
    if (calls.count == 0)
        return {};
    const Frame frame = scene.frameOf(box);
    const SceneRequest& request = scene.request;
    // The pieces of a collective are on whichever side ran it.
    const bool ranOnCpu = !isGpuWork(frame.kind) && frame.name != kWaitFrame && frame.name != kTransferFrame;
    const QString mean = qs(formatWeight(*calls.mean(), Unit::Time));
    QString rows = flameTipRow(QObject::tr("Calls"), qs(formatCount(calls.count)))
        + flameTipRow(QObject::tr("Mean"),
                      ranOnCpu && request.metric != Metric::CpuTime ? QObject::tr("%1 on the CPU").arg(mean) : mean);
    // Only then is the box's weight all that these calls launched. A Python call may outlast a step.
    const bool holdsWholeCalls = request.flame.direction == Direction::TopDown && !request.filter.times
        && !request.filter.track && !request.isolatedDomain && (!request.filter.step || isOperator(frame.kind));
    if (ranOnCpu && request.metric == Metric::GpuTime && holdsWholeCalls) {
        const std::string each = formatWeight(scene.flame->total(box) / calls.count, Unit::Time);
        rows += flameTipRow(QObject::tr("GPU time"), QObject::tr("%1 a call").arg(qs(each)));
    }
    return rows;
}

QString flameTipRules(const Scene& scene, const Look& look, const Tile& tile)
{
    constexpr std::size_t kMostParts = 6;
    const Colors colors(scene, look);
    const Mix mix = scene.mix->of({tile.firstStack, tile.endStack});
    QString rows;
    for (const RuleWeight& part : std::span(mix).first(std::min(mix.size(), kMostParts))) {
        const QString rule = html(ruleLabel(scene, part.rule), 60);
        rows += QString("<tr><td>%1</td><td>%2</td><td align=right>%3</td><td><nobr>%4</nobr></td></tr>")
                    .arg(htmlSwatch(colors.of(part.rule)), html(scene.verdicts->domainName(part.rule), 40),
                         html(formatShare(part.weight, weightOfTile(*scene.flame, tile))),
                         htmlDim(part.rule == scene.verdicts->noRule() ? rule : QObject::tr("by rule %1").arg(rule)));
    }
    if (mix.size() > kMostParts)
        rows += "<tr><td></td><td colspan=3>" + htmlDim(QObject::tr("and %1 more").arg(mix.size() - kMostParts))
            + "</td></tr>";
    return "<table cellspacing=0 cellpadding=2>" + rows + "</table>";
}

} // namespace

FlameCanvas::FlameCanvas(Session& session)
    : BoxCanvas(session)
{
    setAccessibleName(tr("Flame graph"));
    connect(&session, &Session::sceneChanged, this, &FlameCanvas::followScene);
    connect(&session, &Session::zoomChanged, this, [this, &session] {
        followScene();
        if (m_scene)
            showZoom(session.zoomed());
    });
    connect(&session, &Session::selectionChanged, this, [this, &session] {
        if (m_scene != session.scene())
            followScene();
        showSelection(session.selected());
    });
    if (session.scene())
        followScene();
}

void FlameCanvas::followScene()
{
    m_scene = session().scene();
    showGraph(m_scene ? BoxGraph{m_scene->flame, {m_scene->shown, &m_scene->shown->frames}} : BoxGraph(),
              session().zoomed(), session().selected());
}

BoxPainter::Colouring FlameCanvas::colouring() const
{
    const Scene& scene = *m_scene;
    const Look& look = session().look();
    const Rgb neutral = colorOf(Ink::Neutral, look.theme).rgb() & RGB_MASK;
    return [this, &scene, neutral, colors = Colors(scene, look),
            litRule = scene.rules().find(look.litRule)](const Tile& tile) {
        const Mix mix = scene.mix->of({tile.firstStack, tile.endStack});
        const Mix parts = colors.parts(mix);
        BoxPaint paint{parts.size() == 1 ? colors.of(parts[0].rule) : neutral};
        const Weight total = weightOfTile(*scene.flame, tile);
        for (std::size_t part = 0; parts.size() > 1 && part < parts.size(); ++part)
            paint.foot.push_back(
                {colors.of(parts[part].rule), static_cast<double>(parts[part].weight) / static_cast<double>(total)});
        if (litRule || !scene.request.search.empty())
            paint.emphasis = emphasisOf(scene, litRule, graph().framesOf(tile), mix);
        if (tile.box == kRootBox)
            paint.figure =
                qs(scene.request.isolatedDomain ? scene.withShare(total) : formatWeight(total, scene.unit()));
        return paint;
    };
}

QString FlameCanvas::tipOf(const Tile& tile) const
{
    const Scene& scene = *m_scene;
    QString rows = flameTipRow(tr("Total"), html(scene.withShare(weightOfTile(*scene.flame, tile))));
    if (tile.merged == 1 && !tile.isFolded) {
        if (scene.flame->options().direction == Direction::TopDown && scene.flame->self(tile.box) > 0)
            rows += flameTipRow(tr("Self"), html(scene.withShare(scene.flame->self(tile.box))));
        rows += flameTipCalls(scene, tile.box);
    }
    return "<table cellspacing=0 cellpadding=2>" + rows + "</table>" + flameTipRules(scene, session().look(), tile);
}

QString FlameCanvas::figuresOf(BoxId box) const
{
    return qs(m_scene->withShare(m_scene->flame->total(box)));
}

QString FlameCanvas::rootName() const
{
    return m_scene->request.isolatedDomain ? qs(printable(*m_scene->request.isolatedDomain)) : tr("All");
}

QString FlameCanvas::whenEmpty() const
{
    if (m_scene && m_scene->request.capture->holdsOnlyLogs())
        return qs(whatViewLacks(Tab::Flame, *m_scene->request.capture));
    const bool isOnPath = m_scene && m_scene->request.metric == Metric::CriticalTime;
    return isOnPath ? tr("Nothing that passes the filters above is on the critical path.")
                    : tr("Nothing passes the filters above.");
}

void FlameCanvas::leave()
{
    if (session().look().litRule.empty())
        return BoxCanvas::leave();
    session().changeLook([](Look& look) { look.litRule.clear(); });
}

} // namespace ringfire::ui
