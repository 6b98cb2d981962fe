#include "ui/window/manual.h"

#include "ui/common/theme.h"
#include "ui/shell/examples.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

namespace {

constexpr int kManualTextWidth = 900;
/// Leaves room for the indent of a list.
constexpr int kManualPictureWidth = 840;

/// The name by which links refer to a heading: "What is checked?" is "what-is-checked".
QString anchorOfHeading(const QString& heading)
{
    static const QRegularExpression kPunctuation(R"([^\w \-])", QRegularExpression::UseUnicodePropertiesOption);
    return heading.toLower().remove(kPunctuation).replace(' ', '-');
}

/// Qt reads Markdown without anchors, and sets its blocks with no room between them.
void styleManualBlock(const QTextBlock& block)
{
    QTextCursor cursor(block);
    if (cursor.currentTable())
        return;
    cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    QTextBlockFormat format = block.blockFormat();
    QTextCharFormat letters;
    if (format.headingLevel() > 0) {
        format.setTopMargin(kWide);
        format.setBottomMargin(kGap);
        letters.setAnchor(true);
        letters.setAnchorNames({anchorOfHeading(block.text())});
    } else if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
        format.setBackground(colorOf(Ink::Chrome));
        format.setTopMargin(0);
        format.setBottomMargin(0);
        format.setNonBreakableLines(false);
        letters.setFont(fontOf(TextStyle::Code));
    } else {
        format.setTopMargin(block.textList() ? kTight : kMargin);
        format.setBottomMargin(block.textList() ? kTight : kMargin);
    }
    cursor.setBlockFormat(format);
    cursor.mergeCharFormat(letters);
}

void styleManualTable(QTextTable& table)
{
    QTextTableFormat format = table.format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderBrush(colorOf(Ink::Border));
    format.setTopMargin(kGap);
    format.setBottomMargin(kGap);
    format.setCellSpacing(0);
    format.setCellPadding(kTight + 2);
    table.setFormat(format);
}

void styleManualPage(QTextDocument& page)
{
    QTextCursor edit(&page);
    edit.beginEditBlock();
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next())
        styleManualBlock(block);
    for (QTextFrame* frame : page.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame))
            styleManualTable(*table);
    }
    edit.endEditBlock();
}

} // namespace

ManualBrowser::ManualBrowser(const std::filesystem::path& folder)
{
    setObjectName("ManualPage");
    setFrameShape(QFrame::NoFrame);
    setOpenExternalLinks(true);
    document()->setDocumentMargin(kWide);
    connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) {
        styleManualPage(*document());
        if (url.hasFragment())
            scrollToAnchor(url.fragment());
    });
    const QString contents = QFile::decodeName((folder / "README.md").c_str());
    if (QFileInfo::exists(contents))
        setSource(QUrl::fromLocalFile(contents));
    else
        setPlainText(tr("The manual is not installed: there is no %1.").arg(contents));
}

QVariant ManualBrowser::loadResource(int type, const QUrl& name)
{
    if (type == QTextDocument::ImageResource)
        return fittedPicture(name);
    return QTextBrowser::loadResource(type, name);
}

QImage ManualBrowser::fittedPicture(const QUrl& url) const
{
    QImage picture(document()->baseUrl().resolved(url).toLocalFile());
    const int width = qRound(kManualPictureWidth * devicePixelRatio());
    if (picture.width() > width)
        picture = picture.scaledToWidth(width, Qt::SmoothTransformation);
    picture.setDevicePixelRatio(std::max(1.0, picture.width() / double{kManualPictureWidth}));
    return picture;
}

void showManual(QWidget& parent)
{
    if (auto* open = parent.findChild<QDialog*>("Manual")) {
        open->show();
        open->raise();
        return;
    }
    auto* dialog = new QDialog(&parent);
    dialog->setObjectName("Manual");
    dialog->setWindowTitle(QObject::tr("Ringfire's manual"));
    auto* browser = new ManualBrowser(installedDataFolder() / "manual");

    QToolButton* back = iconButton("ManualBack", "back", QObject::tr("Back"));
    back->setEnabled(false);
    QObject::connect(back, &QToolButton::clicked, browser, &QTextBrowser::backward);
    QObject::connect(browser, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    QToolButton* contents = textButton("ManualContents", QObject::tr("Contents"));
    QObject::connect(contents, &QToolButton::clicked, browser, &QTextBrowser::home);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(kGap, kGap, kGap, kGap);
    bar->setSpacing(kGap);
    bar->addWidget(back);
    bar->addWidget(contents);
    bar->addStretch();
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(browser);
    dialog->resize(kManualTextWidth + 3 * kWide, parent.height() * 9 / 10);
    dialog->show();
}

} // namespace ringfire::ui
