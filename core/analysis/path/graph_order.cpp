#include "core/analysis/path/graph_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire {
namespace {

/// A depth-first search from each point to those it depends on.
class DependencySorter {
public:
    explicit DependencySorter(GraphBuilder& builder)
        : m_builder(builder)
        , m_all(builder.graph.dependencies)
        , m_first(builder.graph.points.size() + 1)
        , m_byPoint(m_all.size())
        , m_isDropped(m_all.size())
        , m_states(builder.graph.points.size(), State::Unseen)
    {
        for (const Dependency& dependency : m_all)
            ++m_first[toIndex(dependency.to)];
        std::partial_sum(m_first.begin(), m_first.end(), m_first.begin());
        for (std::size_t index = m_all.size(); index-- > 0;)
            m_byPoint[--m_first[toIndex(m_all[index].to)]] = static_cast<std::uint32_t>(index);
        m_sorted.reserve(m_all.size() + builder.graph.threads.size() + builder.capture.ranks.size() * 16);
        builder.graph.firstDependency.resize(builder.graph.points.size());
        m_states[toIndex(kOriginPoint)] = State::Done;
    }

    std::vector<Dependency> sort()
    {
        for (std::size_t root = 0; root < m_states.size(); ++root) {
            if (m_states[root] == State::Unseen)
                enter(toId<PointId>(root));
            while (!m_path.empty())
                advance();
        }
        return std::move(m_sorted);
    }

    [[nodiscard]] std::size_t cycles() const { return m_cycles; }

private:
    enum class State : std::uint8_t { Unseen, Open, Done };
    struct Visit {
        PointId point;
        std::uint32_t next; ///< into m_byPoint: the dependency that is being followed
    };

    void enter(PointId point)
    {
        m_builder.progress.throwIfCancelled(toIndex(point));
        m_states[toIndex(point)] = State::Open;
        m_path.push_back({point, m_first[toIndex(point)]});
    }

    void advance()
    {
        Visit& visit = m_path.back();
        if (visit.next == m_first[toIndex(visit.point) + 1]) {
            leave(visit.point);
            return;
        }
        const std::uint32_t index = m_byPoint[visit.next];
        const PointId from = m_all[index].from;
        if (m_isDropped[index] || m_states[toIndex(from)] == State::Done)
            ++visit.next;
        else if (m_states[toIndex(from)] == State::Unseen)
            enter(from);
        else
            breakCycleAt(from);
    }

    void leave(PointId point)
    {
        const std::size_t first = m_sorted.size();
        for (std::uint32_t i = m_first[toIndex(point)]; i < m_first[toIndex(point) + 1]; ++i) {
            if (!m_isDropped[m_byPoint[i]])
                m_sorted.push_back(m_all[m_byPoint[i]]);
        }
        if (m_sorted.size() == first) {
            m_builder.pin(point);
            m_sorted.push_back(m_all.back());
            m_builder.graph.dependencies.pop_back();
        }
        m_builder.graph.firstDependency[toIndex(point)] = static_cast<std::uint32_t>(first);
        m_states[toIndex(point)] = State::Done;
        m_path.pop_back();
    }

    /// How little a dependency is to be trusted. Without a guess in it, a cycle has collectives that were mismatched.
    [[nodiscard]] int doubtOf(const Visit& visit) const
    {
        const Dependency& dependency = m_all[m_byPoint[visit.next]];
        if (dependency.inferred)
            return 2;
        return m_builder.graph[dependency.to].kind == Point::Kind::Join ? 1 : 0;
    }

    void breakCycleAt(PointId open)
    {
        ++m_cycles;
        std::size_t weakest = m_path.size() - 1;
        for (std::size_t i = weakest; m_effort > 0 && doubtOf(m_path[weakest]) < 2 && m_path[i].point != open;) {
            --i;
            --m_effort;
            if (doubtOf(m_path[i]) > doubtOf(m_path[weakest]))
                weakest = i;
        }
        m_isDropped[m_byPoint[m_path[weakest].next]] = true;
        for (; m_path.size() > weakest + 1; m_path.pop_back())
            m_states[toIndex(m_path.back().point)] = State::Unseen;
    }

    GraphBuilder& m_builder;
    const std::vector<Dependency>& m_all;
    std::vector<std::uint32_t> m_first; ///< by point, into m_byPoint
    std::vector<std::uint32_t> m_byPoint; ///< indices into m_all
    std::vector<bool> m_isDropped;
    std::vector<State> m_states;
    std::vector<Visit> m_path;
    std::vector<Dependency> m_sorted;
    std::size_t m_cycles = 0;
    /// Keeps the search linear. Once it is spent, a cycle is broken where it is found.
    std::size_t m_effort = 8 * m_all.size();
};

} // namespace

void orderDependencies(GraphBuilder& builder)
{
    DependencySorter sorter(builder);
    builder.graph.dependencies = sorter.sort();
    if (sorter.cycles() > 0) {
        builder.graph.warnings.push_back(
            fmt::format("The dependencies formed {}, so some were dropped. A wait was inferred wrongly, or collectives "
                        "were mismatched.",
                        formatCount(sorter.cycles(), "cycle")));
    }
}

} // namespace ringfire
