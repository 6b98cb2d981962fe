#include "ui/benchmark/bench_form.h"

#include "core/model/plan.h"
#include "core/model/recording.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

struct Preset {
    const char* name;
    const char* operation;
    const char* first;
    const char* lastOnGpus;
    const char* lastOnCpus;
    int factor = 4;
    int iterations = 20;
    int concurrent = 1;
    bool inPairs = false;
};

constexpr std::array kPresets{
    Preset{"All-reduce sweep", "all_reduce", "1K", "1G", "16M"},
    Preset{"Small messages", "all_reduce", "8", "256K", "32K", 2, 100},
    Preset{"FSDP collectives", "all_gather,reduce_scatter", "1M", "1G", "16M"},
    Preset{"Every collective", "all", "4K", "64M", "1M", 16},
    Preset{"Two at once", "all_reduce", "1K", "256M", "4M", 4, 20, 2},
    Preset{"Find a slow link", "sendrecv", "16M", "256M", "16M", 4, 20, 1, true},
    Preset{"Cost of tracing", "all_reduce", "1K", "1G", "16M"},
};

QStringList namesOf(const auto& names)
{
    QStringList list;
    for (const std::string_view name : names)
        list << qs(name);
    return list << "all";
}

QStringList commonSizes()
{
    QStringList sizes{"8"};
    for (Bytes bytes = 64; bytes <= Bytes{4} << 30; bytes *= 4)
        sizes << qs(sizeText(bytes));
    return sizes;
}

} // namespace

BenchForm::BenchForm()
    : m_main(new QFormLayout)
    , m_more(new QFormLayout)
    , m_preset(addChoice("Preset", tr("Preset"), {}))
    , m_device(addChoice("BenchDevice", tr("Device"), {tr("CPU, with Gloo"), tr("GPU, with NCCL")}))
    , m_ranks(addNumber(*m_main, "Ranks", tr("Ranks"), 1, 256))
    , m_split(addChoice("Split", tr("Split"), {tr("None"), tr("Into all pairs")}))
    , m_operation(addChoice("Operation", tr("Collectives"), namesOf(kCollectiveNames)))
    , m_type(addChoice("Type", tr("Type"), {}))
    , m_first(addChoice("FirstSize", tr("From size"), commonSizes()))
    , m_last(addChoice("LastSize", tr("To size"), commonSizes()))
    , m_sweep(addChoice("Sweep", tr("Sweep"), {tr("NCCL's choice"), tr("All algorithms")}))
    , m_factor(addNumber(*m_more, "Factor", tr("Factor"), 2, 1024))
    , m_iterations(addNumber(*m_more, "Iterations", tr("Iterations"), 1, 100'000))
    , m_replays(addNumber(*m_more, "Replays", tr("Replays"), 0, 100'000))
    , m_concurrent(addNumber(*m_more, "Concurrent", tr("At once"), 1, 8))
    , m_timeout(addNumber(*m_more, "Timeout", tr("Timeout"), 1, 86'400))
{
    arrange();
    // It shows PyTorch's names, as all views do. The command has those of nccl-tests.
    for (const QString& name : namesOf(kDataTypeNames))
        m_type->addItem(qs(torchTypeName(name.toStdString())), name);
    for (const Preset& preset : kPresets)
        m_preset->addItem(tr(preset.name));
    for (QComboBox* box : {m_operation, m_first, m_last}) {
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCompleter(nullptr);
    }
    m_operation->setToolTip(tr("One, or several with commas between"));
    m_split->setToolTip(tr("Measure each pair of ranks separately, to find a slow GPU or link"));
    m_sweep->setToolTip(tr("Also measure each NCCL algorithm with each protocol. This needs GPUs"));
    m_factor->setToolTip(tr("Each size is this many times the previous one"));
    m_iterations->setToolTip(
        tr("Timed calls of each size. With CUDA graphs, this is the number of calls in one graph"));
    m_replays->setToolTip(tr("Launches of each CUDA graph"));
    m_replays->setSpecialValueText(tr("no graphs"));
    m_concurrent->setToolTip(tr("Communicators that run at the same time"));
    m_timeout->setSuffix(" s");
    m_timeout->setValue(static_cast<int>(Plan().timeoutSeconds));
    m_type->setCurrentIndex(static_cast<int>(DataType::Float));
    connect(m_preset, &QComboBox::activated, this, &BenchForm::applyPreset);
    connect(m_device, &QComboBox::currentIndexChanged, this, [this] {
        m_ranks->setValue(onGpus() ? std::max(m_gpus, 1) : 2);
        m_replays->setValue(onGpus() ? 10 : 0);
        m_sweep->setEnabled(onGpus() && !isOverhead());
    });
    m_ranks->setValue(2);
    applyPreset();
}

void BenchForm::arrange()
{
    // The two parts line up.
    const int labels = fontMetrics().horizontalAdvance(tr("Collectives")) + kTight;
    for (QFormLayout* part : {m_main, m_more}) {
        part->setContentsMargins({});
        part->setVerticalSpacing(kTight);
        part->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
        for (int row = 0; row < part->rowCount(); ++row) {
            QWidget* label = part->itemAt(row, QFormLayout::LabelRole)->widget();
            label->setMinimumSize(labels, controlHeight());
            label->setForegroundRole(QPalette::PlaceholderText);
            part->itemAt(row, QFormLayout::FieldRole)
                ->widget()
                ->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        }
    }
    auto* more = new QWidget;
    more->setLayout(m_more);
    layOutColumn(this, {}, kTight, {m_main, new Section("MoreOptions", tr("More"), more)});
}

QComboBox* BenchForm::addChoice(const char* name, const QString& label, const QStringList& items)
{
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->addItems(items);
    box->setMaxVisibleItems(20);
    connect(box, &QComboBox::currentTextChanged, this, &BenchForm::changed);
    m_main->addRow(label, box);
    return box;
}

QSpinBox* BenchForm::addNumber(QFormLayout& part, const char* name, const QString& label, int least, int most)
{
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(least, most);
    connect(box, &QSpinBox::valueChanged, this, &BenchForm::changed);
    part.addRow(label, box);
    return box;
}

bool BenchForm::onGpus() const
{
    return m_device->currentIndex() == 1;
}

bool BenchForm::isOverhead() const
{
    return std::cmp_equal(m_preset->currentIndex(), kPresets.size() - 1);
}

void BenchForm::setGpus(int count)
{
    m_gpus = count;
    if (count > 0) {
        m_device->setCurrentIndex(1);
        applyPreset();
    }
}

void BenchForm::setSweep(const Sweep& sweep, const Plan& plan)
{
    m_preset->setCurrentIndex(0);
    m_device->setCurrentIndex(plan.device == DeviceKind::Cpu ? 0 : 1);
    applyPreset();
    QStringList kinds;
    for (const CollectiveKind kind : sweep.kinds)
        kinds << qs(collectiveName(kind));
    QStringList types;
    QStringList shownTypes;
    for (const DataType type : sweep.types) {
        types << qs(dataTypeName(type));
        shownTypes << qs(torchTypeName(dataTypeName(type)));
    }
    if (m_type->findData(types.join(',')) < 0)
        m_type->addItem(shownTypes.join(", "), types.join(','));
    m_type->setCurrentIndex(m_type->findData(types.join(',')));
    m_operation->setCurrentText(kinds.join(','));
    m_ranks->setValue(plan.ranks.value_or(2));
    m_first->setCurrentText(qs(sizeText(sweep.first)));
    m_last->setCurrentText(qs(sizeText(sweep.last)));
    m_factor->setValue(sweep.factor);
    m_replays->setValue(plan.replays.value_or(onGpus() ? 10 : 0));
}

void BenchForm::applyPreset()
{
    const Preset& preset = kPresets[static_cast<std::size_t>(m_preset->currentIndex())];
    m_operation->setCurrentText(preset.operation);
    m_operation->lineEdit()->setCursorPosition(0);
    m_first->setCurrentText(preset.first);
    m_last->setCurrentText(onGpus() ? preset.lastOnGpus : preset.lastOnCpus);
    m_factor->setValue(preset.factor);
    m_iterations->setValue(preset.iterations);
    m_concurrent->setValue(preset.concurrent);
    m_split->setCurrentIndex(preset.inPairs ? 1 : 0);
    // It takes three to tell a rank from a link.
    if (preset.inPairs && !onGpus())
        m_ranks->setValue(std::max(m_ranks->value(), 4));
    m_sweep->setEnabled(onGpus() && !isOverhead());
    for (QWidget* field : QList<QWidget*>{m_split, m_operation, m_type, m_first, m_last, m_factor, m_iterations,
                                          m_replays, m_concurrent})
        field->setEnabled(!isOverhead());
}

QStringList BenchForm::arguments() const
{
    QStringList words{"--device", onGpus() ? "cuda" : "cpu", "--ranks", QString::number(m_ranks->value())};
    if (m_timeout->value() != Plan().timeoutSeconds)
        words << "--timeout" << QString::number(m_timeout->value());
    if (isOverhead())
        return words << "--overhead";
    words << "--op" << m_operation->currentText().trimmed() << "-d" << m_type->currentData().toString() << "-b"
          << m_first->currentText().trimmed() << "-e" << m_last->currentText().trimmed() << "-f"
          << QString::number(m_factor->value()) << "-n" << QString::number(m_iterations->value()) << "-G"
          << QString::number(m_replays->value());
    if (m_concurrent->value() > 1)
        words << "--concurrent" << QString::number(m_concurrent->value());
    if (m_split->currentIndex() > 0)
        words << "--split" << "pairs";
    if (onGpus() && m_sweep->currentIndex() > 0)
        words << "--algo" << "all" << "--proto" << "all";
    return words;
}

QString BenchForm::summary() const
{
    static const QRegularExpression kUnfit("[^a-z_,]");
    return QString("%1%2-%3")
        .arg(m_ranks->value())
        .arg(onGpus() ? "gpu" : "cpu", isOverhead() ? "overhead" : m_operation->currentText().remove(kUnfit).left(60));
}

} // namespace ringfire::ui
