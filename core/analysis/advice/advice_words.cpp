#include "core/analysis/advice/advice_words.h"

#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/model/mesh.h"
#include "core/model/short_name.h"

#include <algorithm>
#include <set>

namespace ringfire {

std::string frameWords(const Capture& capture, FrameId frame)
{
    constexpr std::size_t kLongestName = 70;
    if (frame == kRootFrame)
        return "untraced code";
    const Frame spelled = capture.frames[frame];
    const std::string name = elideMiddle(shortName({spelled.name, {}, spelled.kind}), kLongestName);
    return spelled.file.empty() ? name
                                : name + " (" + placeOf({{}, baseName(spelled.file), spelled.kind, spelled.line}) + ')';
}

std::string frameWords(const Capture& capture, NodeId node)
{
    return frameWords(capture, capture.tree.frame(node));
}

void setFrameOf(Cause& cause, const Capture& capture, NodeId node)
{
    cause.frame = capture.frames[capture.tree.frame(node)].name;
    cause.source = usersFrameAt(capture, node);
}

void setRanksOf(Cause& cause, const Capture& capture, const std::vector<std::uint32_t>& indices)
{
    std::set<int> numbers;
    std::set<std::string> hosts;
    for (const std::uint32_t index : indices) {
        const Rank& rank = capture.ranks[index];
        if (rank.number)
            numbers.insert(*rank.number);
        if (!rank.host.empty())
            hosts.insert(rank.host);
    }
    cause.ranks = {numbers.begin(), numbers.end()};
    cause.hosts = {hosts.begin(), hosts.end()};
}

std::string subjectWords(const Capture& capture, const std::vector<std::uint32_t>& indices)
{
    if (indices.size() == capture.ranks.size())
        return indices.size() == 1 ? "The job" : "Every rank";
    return withCapital(indices.size() == 1 ? labelInMesh(capture.ranks[indices[0]]) : describeRanks(capture, indices));
}

bool isSingularSubject(const Capture& capture, const std::vector<std::uint32_t>& indices)
{
    return indices.size() == 1 || indices.size() == capture.ranks.size();
}

} // namespace ringfire
