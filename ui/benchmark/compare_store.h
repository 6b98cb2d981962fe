#pragma once

#include "core/base/paths.h"
#include "core/runs/comparison.h"
#include "ui/session/session.h"

namespace ringfire {
class JobPath;
} // namespace ringfire

namespace ringfire::ui {

/// The recordings that can be compared, which of them are, and the result. It reads and compares in the background.
class CompareStore : public QObject {
    Q_OBJECT
public:
    struct Source {
        int id = 0;
        QString name;
        Paths paths; ///< none for a capture
        std::weak_ptr<const Capture> capture;
        std::optional<CollectiveKind> kind; ///< the user's answer, for a log that does not say
        bool isCandidate = false;
        bool isKept = false; ///< otherwise it goes when another run or capture is shown
        std::shared_ptr<const Recording> data; ///< null until it is read
    };
    struct Result {
        std::shared_ptr<const Recording> base;
        std::vector<Comparison> comparisons;
    };

    CompareStore(Session& session, QObject* parent);

    [[nodiscard]] const std::vector<Source>& sources() const { return m_sources; }
    /// 0 for none.
    [[nodiscard]] int baseline() const { return m_baseline; }
    [[nodiscard]] const Result& result() const { return m_result; }
    [[nodiscard]] const CompareOptions& options() const { return m_options; }
    [[nodiscard]] bool isBusy() const { return m_work.isRunning(); }

    /// As the baseline if there is none, and else as a candidate.
    void open(const std::filesystem::path& path);
    /// Makes these run files, which may be growing or yet to come, one candidate in place of the last such.
    void follow(const QStringList& files, const QString& name);
    /// The last baseline becomes a candidate.
    void setBaseline(int id);
    /// Makes the session's capture the baseline, with no candidates. False if it has no collectives.
    bool startFromCapture();
    void setCandidate(int id, bool chosen);
    void setKind(int id, CollectiveKind kind);
    void setOptions(const CompareOptions& options);

signals:
    void sourcesChanged();
    void resultChanged();
    void failed(const QString& message);

private:
    Source* find(int id);
    Source& sourceAt(const Paths& paths, const QString& name);
    void offerCapture();
    void refresh();

    Session& m_session;
    std::vector<Source> m_sources;
    int m_lastId = 0;
    int m_baseline = 0;
    CompareOptions m_options;
    Result m_result;
    std::shared_ptr<const JobPath> m_path; ///< of the job that was last set against a benchmark
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
