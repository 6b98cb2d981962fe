#pragma once

#include <QComboBox>

namespace ringfire::ui {

/// A chooser whose options come and go with the capture. Its width is at most `digits` digits.
QComboBox* optionBox(const QString& objectName, const QString& title, int digits);

/// Lists `labels`, or hides the box if there are none. A list that has not changed is left alone, so that an
/// open popup stays open.
void showOptions(QComboBox& box, const QStringList& labels, int current);

/// The same for options with a `label` and an `apply`. The current one is the first that leaves `request` as it is.
template <typename Option, typename Request>
void showOptionsFor(QComboBox& box, const std::vector<Option>& options, const Request& request)
{
    QStringList labels;
    int current = -1;
    for (const Option& option : options) {
        if (current < 0) {
            Request applied = request;
            option.apply(applied);
            current = applied == request ? static_cast<int>(labels.size()) : -1;
        }
        labels << option.label;
    }
    showOptions(box, labels, current);
}

} // namespace ringfire::ui
