#pragma once

#include "ui/session/analysis_store.h"
#include "ui/widgets/text_block.h"

namespace ringfire::ui {

/// How much of the critical path the selected frame has, worked out only while it is seen.
class PathFigure : public TextBlock {
public:
    PathFigure(Session& session, AnalysisStore& store);

    /// A frame of the recorded capture. Nothing hides the figure.
    void showFrame(std::optional<FrameId> frame);

private:
    void refresh();

    Session& m_session;
    AnalysisStore& m_store;
    std::optional<FrameId> m_frame;
    std::tuple<std::optional<FrameId>, const JobPath*, Filter> m_shown;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
