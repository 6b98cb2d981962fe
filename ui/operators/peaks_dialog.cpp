#include "ui/operators/peaks_dialog.h"

#include "core/analysis/operators/peaks.h"
#include "ui/common/strings.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

std::optional<OperatorsChoices> askForPeaks(QWidget& parent, OperatorsChoices choices)
{
    QDialog dialog(&parent);
    dialog.setWindowTitle(QDialog::tr("Peaks of the GPU"));
    auto* form = new QFormLayout(&dialog);
    form->addRow(styledLabel("PeaksHelp", TextStyle::Body, Ink::Dim,
                             QDialog::tr("These values apply to every GPU and precision. Give the rate without "
                                         "sparsity. To keep a GPU's peaks permanently, add them to %1.")
                                 .arg(pathText(usersPeaksPath()))));
    const auto addField = [&](const char* name, const QString& label, std::optional<double> value) {
        auto* field = new QDoubleSpinBox;
        field->setObjectName(name);
        field->setDecimals(1);
        field->setRange(0, 1e7);
        field->setSpecialValueText(QDialog::tr("The GPU's own"));
        field->setValue(value.value_or(0));
        form->addRow(label, field);
        return field;
    };
    const QDoubleSpinBox* rate = addField("PeakRate", QDialog::tr("&TFLOP/s"), choices.peakTeraflops);
    const QDoubleSpinBox* bandwidth = addField("PeakBandwidth", QDialog::tr("&GB/s"), choices.peakGigabytesPerSecond);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    const auto given = [](const QDoubleSpinBox* field) {
        return field->value() > 0 ? std::optional(field->value()) : std::nullopt;
    };
    choices.peakTeraflops = given(rate);
    choices.peakGigabytesPerSecond = given(bandwidth);
    return choices;
}

} // namespace ringfire::ui
