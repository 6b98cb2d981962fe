#include "ui/shell/status_line.h"

#include "core/analysis/overview/contents.h"
#include "ui/common/icons.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/shell/load_progress.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

StatusLine::StatusLine(Session& session, const CaptureStore& captures)
    : m_session(session)
    , m_captures(captures)
    , m_text(elidedLabel("Status"))
    , m_busy(new QLabel(tr("Working…")))
    , m_problems(linkButton("Problems", {}))
    , m_classified(linkButton("Classified", {}))
{
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::AlternateBase);
    setFont(fontOf(TextStyle::Small));
    setFixedHeight(rowHeight() + 2);
    m_text->setForegroundRole(QPalette::PlaceholderText);
    m_busy->setForegroundRole(QPalette::PlaceholderText);
    m_problems->setToolTip(tr("Show what was found in the files, and what was done about it"));
    m_problems->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_classified->setToolTip(
        tr("The share of the total that the rules assign to a domain. Click for the stacks that no rule matches."));
    layOutRow(this, {kMargin, 0, kGap, 0}, kGap,
              {{new LoadProgress(captures), 1}, {m_text, 1}, m_busy, m_problems, m_classified});
    m_busy->hide();

    connect(m_problems, &QToolButton::clicked, this, &StatusLine::problemsWanted);
    connect(m_classified, &QToolButton::clicked, this, &StatusLine::unknownStacksWanted);
    connect(&captures, &CaptureStore::changed, this, &StatusLine::showCapture);
    connect(&session, &Session::requestChanged, this, [this] {
        if (!m_session.request().capture || m_shown.lock() != m_session.request().capture)
            showCapture();
    });
    connect(&session, &Session::sceneChanged, this, &StatusLine::showShare);
    m_noticeEnd.setSingleShot(true);
    connect(&m_noticeEnd, &QTimer::timeout, this, [this] { m_text->setText(m_contents); });

    // Most scenes are built before anyone could read that they are.
    m_busyDelay.setSingleShot(true);
    m_busyDelay.setInterval(200);
    connect(&m_busyDelay, &QTimer::timeout, m_busy, &QWidget::show);
    connect(&session, &Session::busyChanged, this, [this] {
        m_busy->hide();
        m_busyDelay.stop();
        if (m_session.isBusy())
            m_busyDelay.start();
    });
    showCapture();
    showShare();
}

void StatusLine::notice(const QString& text)
{
    constexpr int kShownMs = 8000;
    m_text->setText(text);
    m_noticeEnd.start(kShownMs);
}

void StatusLine::showCapture()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    m_shown = capture;
    m_contents = capture ? qs(printable(describeContents(*capture))) : QString();
    if (!m_noticeEnd.isActive())
        m_text->setText(m_contents);

    const std::vector<Problem> problems = m_captures.problemsBeside(capture.get());
    const bool hasDamage = std::ranges::any_of(problems, isDamage, &Problem::kind);
    m_problems->setText(qs(describeProblems(problems)));
    m_problems->setIcon(hasDamage ? iconNamed("warning", Ink::Warning) : iconNamed("info", Ink::Dim));
    m_problems->setVisible(!problems.empty());
}

void StatusLine::showShare()
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    const Weight total = scene ? scene->totals->total : 0;
    if (total > 0)
        m_classified->setText(tr("%1 classified").arg(qs(formatShare(total - scene->totals->unknown(), total))));
    m_classified->setVisible(total > 0);
}

} // namespace ringfire::ui
