#include "ui/session/source_line.h"

#include "core/model/frame_text.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {

SourceLine::SourceLine()
    : TextBlock("SourceLine", tr("Your source line"))
{
    connect(this, &QTextBrowser::anchorClicked, this, &SourceLine::follow);
}

void SourceLine::showFrame(const Capture& capture, std::optional<FrameId> id, bool isCaller)
{
    const Frame frame = id ? capture.frames[*id] : Frame();
    if (m_file != qs(frame.file))
        m_failure.reset();
    m_file = qs(frame.file);
    m_line = static_cast<int>(frame.line);
    m_captureFolder =
        QFileInfo(capture.ranks.empty() ? QString() : QFile::decodeName(capture.ranks[0].file.c_str())).absolutePath();
    m_place =
        htmlLink("open:", html(baseName(placeOf(frame)), 60), tr("Open %1 in your editor").arg(qs(placeOf(frame))));
    if (isCaller)
        m_place = htmlDim(tr("Your code:")) + " " + m_place + htmlDim(tr(", in %1").arg(html(frame.name, 40)));
    refresh();
}

void SourceLine::refresh()
{
    using Cure = SourceOpener::Failure::Cure;
    if (m_file.isEmpty() || !m_failure)
        return setRich(m_file.isEmpty() ? QString() : m_place);
    QString text = m_place + "<br><span style='color:" + colorOf(Ink::Warning).name() + "'>"
        + html(m_failure->message.toStdString()) + "</span> ";
    if (m_opener.hasSettings() && m_failure->cure != Cure::None)
        text += m_failure->cure == Cure::ChooseFolder ? htmlLink("folder:", tr("Choose the folder of the sources…"))
                                                      : htmlLink("editor:", tr("Choose an editor…"));
    setRich(text);
}

void SourceLine::follow(const QUrl& link)
{
    if (link.scheme() == "folder" && !m_opener.chooseFolder(this))
        return;
    if (link.scheme() == "editor" && !m_opener.chooseEditor(this))
        return;
    m_failure = m_opener.open(m_file, m_line, m_captureFolder);
    refresh();
}

void SourceLine::contextMenuEvent(QContextMenuEvent* event)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Open in the editor"), this, [this] { follow(QUrl("open:")); });
    menu->addAction(tr("Copy the path"), this, [this] { QApplication::clipboard()->setText(m_file); });
    if (m_opener.hasSettings()) {
        menu->addSeparator();
        menu->addAction(tr("Choose an editor…"), this, [this] { m_opener.chooseEditor(this); });
        menu->addAction(tr("Choose the folder of the sources…"), this, [this] { m_opener.chooseFolder(this); });
    }
    menu->popup(event->globalPos());
}

} // namespace ringfire::ui
