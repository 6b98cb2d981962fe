#pragma once

#include "core/analysis/timeline/timeline.h"
#include "core/model/arguments.h"
#include "core/rules/explain.h"
#include "ui/session/analysis_store.h"

#include <QScrollArea>

class QLabel;
class QSettings;
class QToolButton;

namespace ringfire::ui {

class BoxRanks;
class CallFigures;
class PathFigure;
class Section;
class SourceLine;
class TextBlock;
class WhyColor;

/// The Selection page: what the selected box or slice is, what it costs, and why it has its colour.
class Inspector : public QScrollArea {
    Q_OBJECT
public:
    /// One event, in place of a box.
    struct Slice {
        std::weak_ptr<const Capture> capture;
        NodeId node{}; ///< of the recorded tree
        std::vector<Argument> facts;
        std::vector<Argument> arguments;
        QString argumentsNote;
        std::optional<SliceId> id;
    };

    Inspector(Session& session, AnalysisStore& store);

    /// For the command that opens a source line.
    void useSettings(QSettings& settings);
    /// Until a box is picked.
    void showSlice(std::optional<Slice> slice);
    /// All that the page says, also in its folded sections.
    QString toPlainText();

signals:
    void ruleChosen(const QString& id);
    void newRuleRequested(ringfire::FrameId frame);
    /// For a frame of the recorded capture.
    void whatIfRequested(ringfire::FrameId frame);
    /// The stack that the page explains, with the domain that it now gets.
    void pinRequested(const ringfire::Example& example);
    /// For the selected box.
    void timelineWanted();
    /// A frame of the slice's stack, by how far out it is.
    void enclosingChosen(std::size_t levels);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void buildPage();
    /// Refreshes the page now if it is seen, and else when it is.
    void invalidate();
    void refresh();
    void explainSlice();
    void explainBox(BoxId box);
    void showFrame(FrameId id);
    void follow(const QUrl& link);
    void pin();

    Session& m_session;
    QLabel* m_hint;
    QWidget* m_details;
    TextBlock* m_name;
    SourceLine* m_source;
    TextBlock* m_facts;
    CallFigures* m_figures;
    PathFigure* m_onPath;
    WhyColor* m_whyColor;
    QToolButton* m_newRule;
    QToolButton* m_whatIf;
    QToolButton* m_timeline;
    QToolButton* m_pin;
    TextBlock* m_stack;
    BoxRanks* m_ranks;
    TextBlock* m_arguments;
    Section* m_stackSection = nullptr;
    Section* m_rankSection = nullptr;
    Section* m_argumentSection = nullptr;

    std::optional<Slice> m_slice;
    std::optional<std::string> m_chosenDomain; ///< of a box that mixes domains
    std::optional<ShownNodeId> m_node; ///< the stack of a box that is explained
    Explanation m_why;
    std::optional<std::size_t> m_depth; ///< of the selected frame in that stack
    std::optional<FrameId> m_recordedFrame; ///< that the selection is, or stands for
    bool m_isStale = true;
};

} // namespace ringfire::ui
