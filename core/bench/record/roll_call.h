#pragma once

#include "core/bench/letters.h"

#include <set>

namespace ringfire::bench {

/// Puts what each rank says of itself into the run, and compares it with what the others say.
class RollCall {
public:
    explicit RollCall(Run& run);

    void add(int rank, Hello hello);
    /// Of a rank whose backend is up.
    void addDescription(int rank, const Run& description);
    [[nodiscard]] bool has(int rank) const { return m_hellos.contains(rank); }
    [[nodiscard]] bool isComplete() const { return std::ssize(m_hellos) == m_run.ranks(); }
    [[nodiscard]] bool areAllFit() const;

    /// Once it is complete. Throws an Error for a difference with which the backend would hang.
    Start settle();
    /// Once the backends are up.
    void noteVersions();

private:
    using Values = std::map<std::string, std::string>;

    std::vector<int> nameHosts();
    /// A sentence for each name whose value is not the same on all ranks.
    [[nodiscard]] Values differencesIn(Values Run::* part) const;
    void note(const std::string& text);

    Run& m_run;
    std::map<int, Hello> m_hellos;
    std::set<int> m_described;
};

} // namespace ringfire::bench
