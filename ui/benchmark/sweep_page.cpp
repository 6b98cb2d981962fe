#include "ui/benchmark/sweep_page.h"

#include "ui/common/labels.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/session/view.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {

SweepPage::SweepPage(View& owner, const QByteArray& name, const QString& chooserTitle)
    : m_owner(owner)
    , m_chooser(optionBox(name + "Choice", chooserTitle, 64))
    , m_headline(styledLabel((name + "Headline").constData(), TextStyle::Figure))
    , m_findings(styledLabel((name + "Findings").constData(), TextStyle::Body, Ink::Dim))
    , m_notes(elidedLabel((name + "Notes").constData()))
    , m_column(new QVBoxLayout(this))
{
    setAutoFillBackground(true);
    m_chooser->setMinimumWidth(3 * kWide);
    m_notes->setForegroundRole(QPalette::PlaceholderText);
    m_column->setContentsMargins({});
    m_column->setSpacing(kTight);
    for (QWidget* line : {m_headline, m_findings, m_notes})
        m_column->addWidget(line);
    connect(m_chooser, &QComboBox::activated, this,
            [this](int choice) { showChoice(static_cast<std::size_t>(choice)); });
}

void SweepPage::addControlsTo(ViewBar& bar)
{
    bar.add(m_chooser);
}

void SweepPage::showControls(bool shown)
{
    m_chooser->setVisible(shown);
}

void SweepPage::offer(const std::vector<std::string>& options, std::size_t preferred)
{
    QStringList labels;
    for (const std::string& option : options)
        labels << qs(printable(option));
    const int last = m_chooser->currentIndex();
    const int choice = last >= 0 && labels.value(last) == m_chooser->currentText() ? last : static_cast<int>(preferred);
    const bool wasShown = !m_chooser->isHidden();
    showOptions(*m_chooser, labels, choice);
    showControls(wasShown);
    showChoice(static_cast<std::size_t>(choice));
}

void SweepPage::say(const std::string& headline, const std::vector<std::string>& findings,
                    const std::vector<std::string>& notes)
{
    m_headline->setText(qs(printable(headline)));
    m_findings->setText(qs(printable(join(findings, " "))));
    m_notes->setText(qs(printable(join(notes, " "))));
    m_notes->setVisible(!notes.empty());
}

void SweepPage::setBody(QWidget* body)
{
    m_column->addWidget(body, 1);
}

void SweepPage::addExport(const QString& title, const QString& fileName, const Export& prepare)
{
    m_exports << exportAction(*this, title, fileName,
                              [this, prepare](const QString& path) { m_owner.exportFile(path, prepare()); });
}

void SweepPage::addReportExports(const QString& stem, const std::function<std::function<Report()>()>& prepare)
{
    const auto as = [prepare](Form form) {
        return [prepare, form] { return [report = prepare(), form] { return writeReport(report(), form); }; };
    };
    addExport(tr("The table as CSV…"), stem + ".csv", as(Form::Csv));
    addExport(tr("The report as Markdown…"), stem + ".md", as(Form::Markdown));
    addExport(tr("The page as PNG…"), stem + ".png",
              [this] { return [image = grab().toImage()] { return pngBytes(image); }; });
}

void SweepPage::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && m_chooser->currentIndex() >= 0)
        showChoice(static_cast<std::size_t>(m_chooser->currentIndex()));
    QWidget::changeEvent(event);
}

} // namespace ringfire::ui
