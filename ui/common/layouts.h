#pragma once

#include <QBoxLayout>

#include <initializer_list>

namespace ringfire::ui {

/// A widget or a layout, with its share of the room that is left.
struct LayoutPart {
    LayoutPart(QWidget* part, int share = 0)
        : widget(part)
        , stretch(share)
    {
    }
    LayoutPart(QLayout* part, int share = 0)
        : layout(part)
        , stretch(share)
    {
    }

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch;
};

/// The layout of `owner` or, if that is null, one to put into another.
QVBoxLayout* layOutColumn(QWidget* owner, const QMargins& margins, int spacing,
                          std::initializer_list<LayoutPart> parts = {});
QHBoxLayout* layOutRow(QWidget* owner, const QMargins& margins, int spacing,
                       std::initializer_list<LayoutPart> parts = {});

/// Takes every item out. The widgets are deleted once control is back in the event loop.
void clearLayout(QLayout& layout);

} // namespace ringfire::ui
