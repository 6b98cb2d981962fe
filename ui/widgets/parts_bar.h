#pragma once

#include "core/base/units.h"
#include "ui/common/theme.h"

#include <QWidget>

namespace ringfire::ui {

class ChartLegend;

struct BarPart {
    QString name;
    Nanos time = 0;
    Ink ink = Ink::Idle;
};

/// Draws parts side by side in a rounded bar that stands for `whole`, and returns the place of each.
QList<QRectF> drawBarParts(QPainter& painter, const QRectF& bar, const QList<BarPart>& parts, Nanos whole = 0);
/// A rich table of the parts that have any time, for a tooltip.
QString barPartsTip(const QList<BarPart>& parts);

/// One bar of times, with its key below it.
class PartsBar : public QWidget {
    Q_OBJECT
public:
    PartsBar(const char* name, const QString& accessibleName);

    /// The whole width stands for their sum, or for `whole` if that is more.
    void setParts(QList<BarPart> parts, Nanos whole = 0);
    /// An empty bar of the same height, which says why it is empty.
    void showPending(const QString& text);

signals:
    /// An index into the parts.
    void chosen(int part);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void describe();

    ChartLegend* m_key;
    QList<BarPart> m_parts;
    Nanos m_whole = 0;
    QString m_pending;
    QList<QRectF> m_places;
};

} // namespace ringfire::ui
