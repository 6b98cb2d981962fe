#include "ui/shell/load_progress.h"

#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

LoadProgress::LoadProgress(const CaptureStore& store)
    : m_store(store)
    , m_label(elidedLabel("Loading"))
    , m_bar(new QProgressBar)
{
    m_bar->setTextVisible(false);
    m_bar->setFixedWidth(5 * kWide);
    QToolButton* cancel = linkButton("CancelLoad", tr("Cancel"));
    layOutRow(this, {}, kGap, {m_bar, cancel, {m_label, 1}});

    connect(cancel, &QToolButton::clicked, this, [this] {
        if (!m_store.loads().empty())
            m_store.loads().front().job->cancel();
    });
    m_poll.setInterval(100);
    connect(&m_poll, &QTimer::timeout, this, &LoadProgress::refresh);
    connect(&store, &CaptureStore::changed, this, &LoadProgress::refresh);
    hide();
}

void LoadProgress::refresh()
{
    const std::vector<CaptureStore::Load>& loads = m_store.loads();
    const Progress* progress = loads.empty() ? nullptr : loads.front().job->progress();
    setVisible(progress != nullptr);
    if (!progress)
        return m_poll.stop();
    m_poll.start();

    const std::uint64_t total = progress->bytesTotal;
    const std::uint64_t read = std::min(progress->bytesRead.load(), total);
    const auto size = [](std::uint64_t bytes) { return qs(formatWeight(static_cast<Weight>(bytes), Unit::Size)); };
    QString text = loads.front().activity;
    if (total > 0 && loads.front().countsBytes)
        text += read == total ? tr(": finishing") : tr(": %1 of %2").arg(size(read), size(total));
    if (loads.size() > 1)
        text += tr(", and %1 more").arg(loads.size() - 1);
    m_label->setText(text);
    m_bar->setValue(total > 0 ? static_cast<int>(100 * read / total) : 0);
}

} // namespace ringfire::ui
