#pragma once

#include "core/model/capture.h"
#include "ui/session/source_opener.h"
#include "ui/widgets/text_block.h"

namespace ringfire::ui {

/// A place in the user's code. A click opens it in their editor, or says here why it cannot.
class SourceLine : public TextBlock {
    Q_OBJECT
public:
    SourceLine();

    void useSettings(QSettings& settings) { m_opener.useSettings(settings); }
    /// `isCaller` if the frame is not the selected one itself. Without a frame the line is hidden.
    void showFrame(const Capture& capture, std::optional<FrameId> id, bool isCaller);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void follow(const QUrl& link);
    void refresh();

    SourceOpener m_opener;
    QString m_file;
    int m_line = 0;
    QString m_captureFolder;
    QString m_place; ///< as rich text
    std::optional<SourceOpener::Failure> m_failure;
};

} // namespace ringfire::ui
