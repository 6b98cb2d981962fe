#include "tests/ui/driver.h"
#include "ui/common/theme.h"
#include "ui/window/manual.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class ManualTest : public QObject {
    Q_OBJECT

    static std::string headingAtTop(const QTextBrowser& browser)
    {
        QTextBlock block = browser.cursorForPosition({0, 0}).block();
        if (block.blockFormat().headingLevel() == 0)
            block = block.next();
        return block.text().toStdString();
    }

private slots:
    void helpOpensTheContentsWhichLeadToAGuideWithItsPicture()
    {
        const Driver app;
        app.trigger("Manual");
        auto& browser = app.child<ManualBrowser>("ManualPage");
        VERIFY_CONTAINS(browser.toPlainText().toStdString(), "Why is my step slow?");

        browser.setSource(QUrl("guides/slow-step.md"));
        QCOMPARE(browser.document()->begin().text(), "Why is my step slow?");
        const QVariant picture = browser.document()->resource(QTextDocument::ImageResource, {"../images/advice.png"});
        QVERIFY(!picture.value<QImage>().isNull());
        QCOMPARE(browser.horizontalScrollBar()->maximum(), 0);

        app.click("ManualContents");
        QCOMPARE(browser.source().fileName(), "README.md");
        app.click("ManualBack");
        QCOMPARE(browser.source().fileName(), "slow-step.md");
        QCOMPARE(browser.document()->begin().blockFormat().topMargin(), kWide);
    }

    void aLinkLeadsToItsHeading()
    {
        const Scratch files;
        std::string filler;
        for (int line = 0; line < 200; ++line)
            filler += "A line.\n\n";
        const Path contents = files.write("README.md", "# Contents\n");
        files.write("page.md", "# Page\n\n" + filler + "## What is `checked`, and why?\n\n" + filler);
        ManualBrowser browser(contents.parent_path());
        browser.show();
        browser.setSource(QUrl("page.md#what-is-checked-and-why"));
        QCOMPARE(headingAtTop(browser), "What is checked, and why?"s);
    }

    void aMissingManualIsNamed()
    {
        const ManualBrowser browser("/nowhere");
        VERIFY_CONTAINS(browser.toPlainText().toStdString(), "there is no /nowhere/README.md");
    }
};

RINGFIRE_TEST(ManualTest);
#include "manual_test.moc"
