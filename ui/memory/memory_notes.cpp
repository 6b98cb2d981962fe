#include "ui/memory/memory_notes.h"

#include "core/analysis/memory/memory_advice.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/text_block.h"

namespace ringfire::ui {
namespace {

QString capitalisedRank(const DeviceView& view)
{
    const QString label = qs(printable(view.rank().label()));
    return label.startsWith("rank") ? 'R' + label.mid(1) : label;
}

QString peakHeadline(const DeviceView& view, const std::vector<DeviceView>& ranks)
{
    const DeviceMemory& device = *view.device;
    const QString bytes = qs(formatWeight(device.live[device.peak], Unit::Size));
    const bool hasHistory = device.lastMoment() > 1;
    if (view.capture->ranks.size() < 2)
        return (hasHistory ? MemoryNotes::tr("Memory peaks at %1.") : MemoryNotes::tr("%1 is in use.")).arg(bytes);
    const QString text = (hasHistory ? MemoryNotes::tr("%1 peaks at %2") : MemoryNotes::tr("%1 holds %2"))
                             .arg(capitalisedRank(view), bytes);
    const bool isMost = ranks.size() > 1 && mostPressed(ranks).device == view.device;
    return text + (isMost ? MemoryNotes::tr(", the most of %1 ranks.").arg(ranks.size()) : ".");
}

QString oomHeadline(const DeviceView& view, const std::vector<DeviceView>& ranks, std::size_t index)
{
    const DeviceMemory& device = *view.device;
    QString text = view.capture->ranks.size() > 1 ? MemoryNotes::tr("%1 ran out of memory").arg(capitalisedRank(view))
                                                  : MemoryNotes::tr("Out of memory");
    text += MemoryNotes::tr(" at %1").arg(qs(device.describe(device.ooms[index].moment)));
    if (device.ooms.size() > 1)
        text += MemoryNotes::tr(", failure %1 of %2").arg(index + 1).arg(device.ooms.size());
    const auto others = std::ranges::count_if(ranks, [&](const DeviceView& other) {
        return other.rankIndex != view.rankIndex && !other.device->ooms.empty();
    });
    if (others > 0)
        text += MemoryNotes::tr(". So did %1").arg(qs(formatCount(static_cast<std::size_t>(others), "other rank")));
    return text + '.';
}

QList<FigureRow::Figure> figuresOfOom(const OomDetails& details)
{
    const auto figure = [](const QString& caption, std::optional<Bytes> bytes, const QString& tip = {}) {
        return bytes ? FigureRow::Figure{caption, qs(formatWeight(*bytes, Unit::Size)), tip}
                     : FigureRow::Figure{caption, MemoryNotes::tr("unknown"),
                                         MemoryNotes::tr("The capture does not say"), Ink::Dim};
    };
    const Space& space = details.space;
    QList figures{figure(MemoryNotes::tr("Requested"), details.oom.size), figure(MemoryNotes::tr("Live"), space.live),
                  figure(MemoryNotes::tr("Free on the device"), details.oom.deviceFree),
                  figure(MemoryNotes::tr("Reserved but unused"), space.unused,
                         MemoryNotes::tr("The allocator holds it, and no tensor does"))};
    if (space.unusedInPrivatePools > 0)
        figures << figure(MemoryNotes::tr("Of that, in private pools"), space.unusedInPrivatePools,
                          MemoryNotes::tr("Only the owners of those pools, such as CUDA graphs, can use it"));
    return figures << figure(MemoryNotes::tr("Largest free block"), space.largestFreeBlock);
}

QString oomHtml(const DeviceFindings& findings, const OomDetails& details)
{
    const SiteId site = details.oom.site;
    const QString where = site == kRootSite
        ? QString()
        : MemoryNotes::tr("The request came from %1. ").arg(html(findings.lines->label(site), 80));
    return (where + html(adviceOnOom(*findings.device, details))).trimmed();
}

QString growthHtml(const DeviceFindings& findings)
{
    constexpr std::size_t kMostGrowing = 3;
    QStringList growing;
    for (std::size_t i = 0; i < std::min(findings.growth.size(), kMostGrowing); ++i) {
        const Growth& growth = findings.growth[i];
        growing << htmlLink(QString("growth:%1").arg(i), html(findings.lines->label(growth.site), 80)) + ' '
                + html(growth.describe());
    }
    if (findings.growth.size() > kMostGrowing)
        growing << MemoryNotes::tr("%1 more, which ringfire-cli memory --json lists")
                       .arg(findings.growth.size() - kMostGrowing);
    return growing.empty() ? QString() : MemoryNotes::tr("<b>Growing:</b> %1.").arg(growing.join("; "));
}

} // namespace

DeviceFindings::DeviceFindings(const DeviceView& view, const Progress& progress)
    : device(view.device)
    , lines(std::make_shared<const SourceLines>(view))
    , axis(preferredAxis(*device))
    , ooms(oomDetails(*device, progress))
    , growth(findGrowth(view, progress))
    , advice(adviceOnStacks(
          *view.capture,
          weigh(*view.capture, Metric::PeakBytes, {.rank = view.rankIndex, .device = device->number}, progress)))
{
}

MemoryNotes::MemoryNotes()
    : m_peak(styledLabel("MemoryPeak", TextStyle::Headline))
    , m_oom(styledLabel("MemoryOom", TextStyle::Headline, Ink::Bad))
    , m_figures(new FigureRow("OomFigures", TextStyle::Strong))
    , m_findings(styledLabel("MemoryFindings", TextStyle::Body))
{
    m_findings->setTextFormat(Qt::RichText);
    m_findings->setTextInteractionFlags(Qt::TextBrowserInteraction);
    layOutColumn(this, {}, kTight + 2, {m_peak, m_oom, m_figures, m_findings});
    connect(m_findings, &QLabel::linkActivated, this, [this](const QString& link) {
        const QString number = link.section(':', 1);
        link.startsWith("growth") ? emit growthChosen(number.toUInt()) : emit deviceChosen(number.toInt());
    });
}

void MemoryNotes::showFindings(const DeviceFindings& findings, const LiveListing& listing)
{
    const DeviceView& view = listing.view;
    const std::vector<DeviceView> ranks = deviceViews(view.capture, view.verdicts, {});
    QStringList notes;
    showText(*m_peak, findings.ooms.empty() ? peakHeadline(view, ranks) : QString());
    m_oom->setVisible(!findings.ooms.empty());
    m_figures->setVisible(!findings.ooms.empty());
    if (!findings.ooms.empty()) {
        const auto atMoment = std::ranges::find(view.device->ooms, listing.moment, &OutOfMemory::moment);
        const std::size_t index = std::min<std::size_t>(atMoment - view.device->ooms.begin(), findings.ooms.size() - 1);
        m_oom->setText(oomHeadline(view, ranks, index));
        m_figures->setFigures(figuresOfOom(findings.ooms[index]));
        notes << oomHtml(findings, findings.ooms[index]);
    }
    notes << growthHtml(findings);
    for (const DeviceMemory& other : view.memory().devices) {
        if (&other != view.device && !other.ooms.empty())
            notes << tr("<b>Out of memory on %1.</b>")
                         .arg(htmlLink(QString("device:%1").arg(other.number), html(deviceLabel(other.number))));
    }
    notes.removeAll({});
    showText(*m_findings, notes.join("<br>"));
}

QString adviceOnRecording(const DeviceFindings& findings)
{
    if (!findings.advice.empty())
        return MemoryNotes::tr("At the peak, %1").arg(qs(printable(join(findings.advice, " "))));
    if (findings.device->lastMoment() > 1)
        return {};
    return MemoryNotes::tr("This snapshot has no history, only the blocks in use when it was taken. To see memory over "
                           "time, call torch.cuda.memory._record_memory_history() first.");
}

} // namespace ringfire::ui
