#include "core/analysis/job/collective_counts.h"

#include "core/analysis/job/collective_table.h"
#include "core/base/text.h"
#include "core/model/mesh.h"

#include <map>

namespace ringfire {
namespace {

class CountTreeBuilder {
public:
    explicit CountTreeBuilder(const JobAnalysis& job)
        : m_job(job)
    {
    }

    /// Counts a call on a line under `parent`, and returns that line.
    NodeId add(NodeId parent, std::string_view label, CallId id, bool isOperator = false, bool isModule = false)
    {
        const auto [entry, added] =
            m_children.try_emplace({parent, isModule, std::string(label)}, toId<NodeId>(m_tree.size()));
        if (added) {
            m_tree.append(parent, kRootFrame);
            m_lines.push_back(
                {std::string(label), parent == kRootNode ? 0 : m_lines[toIndex(parent)].depth + 1, isOperator});
            m_lines.back().longest = id;
            m_isModule.push_back(isModule);
        }
        CountLine& line = m_lines[toIndex(entry->second)];
        const Collective& call = callOf(*m_job.capture, id);

        ++line.count;
        addKnown(line.bytes, call.bytes);
        addKnown(line.time, call.duration);
        addKnown(line.exposed, m_job.exposedOf(id));
        addKnown(line.wait, m_job.matching.waitOf(*m_job.capture, id));
        if (call.duration > callOf(*m_job.capture, line.longest).duration)
            line.longest = id;
        return entry->second;
    }

    std::vector<CountLine> finish()
    {
        const auto before = [&](NodeId a, NodeId b) {
            return std::pair<bool, NodeId>(m_isModule[toIndex(a)], a)
                < std::pair<bool, NodeId>(m_isModule[toIndex(b)], b);
        };
        const std::vector<NodeId> places = m_tree.finish(before).newIds;
        std::vector<CountLine> lines(m_lines.size() - 1);
        for (std::size_t i = 1; i < m_lines.size(); ++i)
            lines[toIndex(places[i]) - 1] = std::move(m_lines[i]);
        return lines;
    }

private:
    const JobAnalysis& m_job;
    TreeBuilder m_tree;
    std::map<std::tuple<NodeId, bool, std::string>, NodeId> m_children;
    std::vector<CountLine> m_lines{1};
    std::vector<bool> m_isModule{false};
};

} // namespace

std::vector<CountLine> countTree(const JobAnalysis& job, const std::vector<CallId>& calls, CountGrouping grouping,
                                 const Progress& progress)
{
    CountTreeBuilder builder(job);
    for (const CallId id : calls) {
        progress.throwIfCancelled(id.index);
        const Collective& call = callOf(*job.capture, id);
        const TextTable& text = textOf(*job.capture, id);
        const std::string_view phase = kPhaseNames[toIndex(call.phase)];
        const auto addOperator = [&](NodeId parent, std::string_view label) {
            builder.add(builder.add(parent, label, id), text[call.op], id, true);
        };
        switch (grouping) {
        case CountGrouping::Op: builder.add(builder.add(kRootNode, text[call.op], id, true), phase, id); break;
        case CountGrouping::Phase: addOperator(kRootNode, phase); break;
        case CountGrouping::Step:
            addOperator(kRootNode, call.step ? "step " + std::to_string(*call.step) : "outside the steps");
            break;
        case CountGrouping::Group: {
            const std::string label = labelInMesh(groupOf(*job.capture, id));
            addOperator(kRootNode, label.empty() ? "unknown group" : "group " + label);
            break;
        }
        case CountGrouping::Module: {
            NodeId module = builder.add(kRootNode, "Global", id, false, true);
            addOperator(module, phase);
            for (const std::string_view name : split(text[call.module], kModuleSeparator)) {
                if (!name.empty())
                    addOperator(module = builder.add(module, name, id, false, true), phase);
            }
        }
        }
    }
    return builder.finish();
}

} // namespace ringfire
