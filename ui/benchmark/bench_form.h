#pragma once

#include <QWidget>

class QComboBox;
class QFormLayout;
class QSpinBox;

namespace ringfire {
struct Plan;
struct Sweep;
} // namespace ringfire

namespace ringfire::ui {

/// The options of a benchmark, with presets.
class BenchForm : public QWidget {
    Q_OBJECT
public:
    BenchForm();

    /// Picks the device, and sets sizes and counts that suit it.
    void setGpus(int count);
    /// Takes the device, the ranks and whether to use graphs from `plan`.
    void setSweep(const Sweep& sweep, const Plan& plan);
    /// For ringfire-bench, without the output.
    [[nodiscard]] QStringList arguments() const;
    /// A few words for the name of the run: "cuda-all_reduce".
    [[nodiscard]] QString summary() const;

signals:
    void changed();

private:
    void arrange();
    void applyPreset();
    QComboBox* addChoice(const char* name, const QString& label, const QStringList& items);
    QSpinBox* addNumber(QFormLayout& part, const char* name, const QString& label, int least, int most);
    [[nodiscard]] bool onGpus() const;
    [[nodiscard]] bool isOverhead() const;

    QFormLayout* m_main;
    QFormLayout* m_more; ///< folded at first
    int m_gpus = 0;
    QComboBox* m_preset;
    QComboBox* m_device;
    QSpinBox* m_ranks;
    QComboBox* m_split;
    QComboBox* m_operation;
    QComboBox* m_type;
    QComboBox* m_first;
    QComboBox* m_last;
    QComboBox* m_sweep;
    QSpinBox* m_factor;
    QSpinBox* m_iterations;
    QSpinBox* m_replays;
    QSpinBox* m_concurrent;
    QSpinBox* m_timeout;
};

} // namespace ringfire::ui
