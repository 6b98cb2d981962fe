#pragma once

#include "core/model/recording.h"

#include <set>
#include <tuple>

namespace ringfire {

/// What one recording has at some size.
struct ComparedSide {
    const RecordedRun* run = nullptr;
    const RecordedRow* row = nullptr; ///< the one measured, or the one below if it is interpolated
    std::optional<Timing> time;
    bool interpolated = false;
};

/// Why the times of two runs say nothing about each other. Empty if they do.
std::string obstacleBetween(const RecordedRun& base, const RecordedRun& candidate);

/// The rows of a recording by their sizes, so that finding a counterpart visits neither every row nor every run.
/// It points into the recording.
class CounterpartIndex {
public:
    explicit CounterpartIndex(const Recording& recording);

    /// What the recording has that is most like a row. Among equals, a row that is not taken comes first, and then the
    /// earliest.
    [[nodiscard]] ComparedSide counterpartOf(const RecordedRun& own, const RecordedRow& row) const;
    /// `side` is what counterpartOf() gave. An interpolated one takes no row.
    void take(const ComparedSide& side);
    [[nodiscard]] bool isTaken(const RecordedRow& row) const { return m_taken.contains(&row); }

private:
    /// A row that has a time.
    struct Figure {
        const RecordedRun* run = nullptr;
        const RecordedRow* row = nullptr;
        const RecordedRow* above = nullptr; ///< of the next size in its run and series. Null if the row is a repeat

        [[nodiscard]] bool reachesPast(Bytes bytes) const { return above && above->bytes > bytes; }
    };
    struct Size {
        std::vector<Figure> figures; ///< in the order of the recording
        std::size_t firstFree = 0; ///< those before it are taken
        std::optional<Figure> bridge; ///< the nearest figure, of this size or less, that reaches past this size
    };
    using Series = std::map<Bytes, Size>;
    /// Type, reduction, and whether it ran in a graph.
    using SeriesKey = std::tuple<std::string_view, std::string_view, bool>;

    /// Runs of one collective that are equally fit to be compared with any other.
    struct Setup {
        const RecordedRun* firstRun = nullptr;
        std::map<SeriesKey, Series> series;
    };
    /// The ranks and all else that obstacleBetween() looks at, then the nodes and the tuning.
    using SetupKey = std::tuple<std::optional<int>, bool, bool, bool, bool, std::optional<int>, std::string>;

    static SeriesKey seriesKeyOf(const RecordedRow& row);
    static SetupKey setupKeyOf(const RecordedRun& run);
    static void addRun(const RecordedRun& run, Setup& setup);
    static void findBridges(Series& series);
    [[nodiscard]] static std::vector<ComparedSide> measuredNear(const Series& series, const RecordedRun& own,
                                                                Bytes bytes);
    [[nodiscard]] std::optional<ComparedSide> interpolatedAt(const Series& series, Bytes bytes) const;

    std::map<CollectiveKind, std::map<SetupKey, Setup>> m_setups;
    std::set<const RecordedRow*> m_taken;
};

} // namespace ringfire
