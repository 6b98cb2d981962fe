// The picture that a TimelineTab shares.
#include "core/base/time_range.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/timeline/timeline_tab.h"
#include "ui/widgets/export_action.h"

#include <QPainter>

namespace ringfire::ui {

QImage TimelineTab::pictureWithTitle() const
{
    const Capture& capture = m_store->timeline()->capture();
    const ViewState& view = m_session.view();
    std::vector<std::string> parts{describeRange(m_canvas->timesInView())};
    if (const std::optional<std::size_t> rank = m_store->onlyRank())
        parts.push_back(capture.ranks[*rank].label());
    if (view.step)
        parts.push_back("step " + std::to_string(*view.step));
    if (!view.search.empty())
        parts.push_back("searching for " + view.search);

    const qreal ratio = devicePixelRatioF();
    const int titleHeight = controlHeight() + kTight;
    QImage image((m_picture->size() + QSize(0, titleHeight)) * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    image.fill(colorOf(Ink::Page));
    QPainter painter(&image);
    painter.setFont(fontOf(TextStyle::Strong));
    painter.setPen(colorOf(Ink::Text));
    painter.drawText(QRect(kMargin, 0, m_picture->width() - kMargin, titleHeight), Qt::AlignVCenter,
                     qs(printable(capture.name + ": " + join(parts, ", "))));
    m_picture->render(&painter, {0, titleHeight}, {}, QWidget::DrawChildren);
    return image;
}

void TimelineTab::exportTo(const QString& path)
{
    if (m_canvas->tracks().ranks().empty())
        return;
    exportFile(path, [image = pictureWithTitle()] { return pngBytes(image); });
}

} // namespace ringfire::ui
