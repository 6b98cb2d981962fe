// Text, frames and trees, which set how many ids of each kind there are.

#include "core/import/pack/schema.h"

namespace ringfire::pack {

struct StoredFrame {
    std::string name, file;
    FrameKind kind = FrameKind::None;
    std::uint32_t line = 0;
};

struct StoredNode {
    /// How far back its parent lies, which repeats more than the parent does.
    std::uint32_t parentDistance = 0;
    FrameId frame{};
};

void describe(const Rows<StoredFrame>& rows)
{
    transferFields(rows, field("name", &StoredFrame::name), field("file", &StoredFrame::file),
                   field("kind", &StoredFrame::kind), field("line", &StoredFrame::line));
}

void describe(const Rows<StoredNode>& rows)
{
    transferFields(rows, field("parent_distance", &StoredNode::parentDistance), field("frame", &StoredNode::frame));
}

void describe(const Rows<TextTable>& rows)
{
    const auto save = [](const TextTable& table) {
        std::vector<std::string> texts;
        for (std::size_t id = 1; id < table.size(); ++id)
            texts.emplace_back(table[toId<StringId>(id)]);
        return texts;
    };
    const auto load = [&](const std::vector<std::string>& texts, TextTable& table) {
        for (const std::string& text : texts)
            table.intern(text);
        expectOfPack(table.size() == texts.size() + 1, "a text is there twice");
        rows.section.setIdCount<StringId>(table.size());
    };
    transferAs<std::vector<std::string>>(rows, "", save, load);
}

void describe(const Rows<FrameTable>& rows)
{
    const auto save = [](const FrameTable& table) {
        std::vector<StoredFrame> frames;
        for (std::size_t id = 1; id < table.size(); ++id) {
            const Frame frame = table[toId<FrameId>(id)];
            frames.push_back({std::string(frame.name), std::string(frame.file), frame.kind, frame.line});
        }
        return frames;
    };
    const auto load = [&](const std::vector<StoredFrame>& frames, FrameTable& table) {
        for (const StoredFrame& frame : frames)
            table.intern({frame.name, frame.file, frame.kind, frame.line});
        expectOfPack(table.size() == frames.size() + 1, "a frame is there twice");
        rows.section.setIdCount<FrameId>(table.size());
    };
    transferAs<std::vector<StoredFrame>>(rows, "", save, load);
}

void describe(const Rows<TreeBuilder>& rows)
{
    const auto save = [](const TreeBuilder& tree) {
        std::vector<StoredNode> nodes;
        for (std::size_t index = 1; index < tree.size(); ++index) {
            const auto node = toId<NodeId>(index);
            nodes.push_back({static_cast<std::uint32_t>(index - toIndex(tree.parent(node))), tree.frame(node)});
        }
        return nodes;
    };
    const auto load = [&](const std::vector<StoredNode>& nodes, TreeBuilder& tree) {
        for (const auto [parentDistance, frame] : nodes) {
            expectOfPack(parentDistance > 0 && parentDistance <= tree.size(), "a stack has no caller");
            expectOfPack(frame != kRootFrame, "a stack has no frame");
            tree.child(toId<NodeId>(tree.size() - parentDistance), frame);
        }
        expectOfPack(tree.size() == nodes.size() + 1, "a stack is there twice");
        rows.section.setIdCount<NodeId>(tree.size());
    };
    transferAs<std::vector<StoredNode>>(rows, "", save, load);
}

} // namespace ringfire::pack
