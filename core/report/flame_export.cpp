#include "core/report/flame_export.h"

#include "core/model/frame_text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace ringfire {
namespace {

std::vector<FrameId> exportedStack(const Scene& scene, std::size_t stack)
{
    const FrameTable& frames = scene.capture().frames;
    std::vector<FrameId> whole = scene.capture().tree.stack(scene.flame->stackNode(stack));
    // Read back, the frames of the Modules view would be taken for recorded ones, and rules would match them.
    std::erase_if(whole, [&](FrameId id) { return frames.isSynthetic(id) && !frames[id].name.starts_with('['); });
    return whole;
}

std::string compactJson(const nlohmann::ordered_json& value)
{
    return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void writeSpeedscopeFrames(const FrameTable& frames, const TextSink& sink)
{
    for (std::size_t index = 1; index < frames.size(); ++index) {
        const Frame frame = frames[toId<FrameId>(index)];
        nlohmann::ordered_json entry{{"name", frame.name}};
        if (!frame.file.empty())
            entry["file"] = frame.file;
        if (frame.line != 0)
            entry["line"] = frame.line;
        // speedscope passes over this, and rules need it when the file is opened again.
        if (frame.kind != FrameKind::None)
            entry["kind"] = kindName(frame.kind);
        sink((index > 1 ? "," : "") + compactJson(entry));
    }
}

void writeSpeedscopeProfile(const Scene& scene, const std::string& name, Weight total,
                            const std::vector<std::size_t>& stacks, const TextSink& sink)
{
    const char* unit = scene.unit() == Unit::Time ? "nanoseconds" : scene.unit() == Unit::Size ? "bytes" : "none";
    sink(fmt::format(R"({{"type":"sampled","name":{},"unit":"{}","startValue":0,"endValue":{},"samples":[)",
                     compactJson(name), unit, total));
    std::vector<Weight> weights;
    weights.reserve(stacks.size());
    for (const std::size_t stack : stacks) {
        std::vector<std::size_t> sample;
        for (const FrameId frame : exportedStack(scene, stack))
            sample.push_back(toIndex(frame) - 1);
        sink((weights.empty() ? "" : ",") + compactJson(sample));
        weights.push_back(scene.flame->stackWeight(stack));
    }
    sink(fmt::format(R"(],"weights":{}}})", compactJson(weights)));
}

} // namespace

void writeFolded(const Scene& scene, const TextSink& sink)
{
    for (std::size_t stack = 0; stack < scene.flame->stackCount(); ++stack) {
        sink(fmt::format("{} {}\n", writeStack(exportedStack(scene, stack), scene.capture().frames),
                         scene.flame->stackWeight(stack)));
    }
}

void writeSpeedscope(const Scene& scene, const TextSink& sink)
{
    std::vector<std::size_t> all(scene.flame->stackCount());
    std::map<std::string, std::vector<std::size_t>, std::less<>> byDomain;
    for (std::size_t stack = 0; stack < all.size(); ++stack) {
        all[stack] = stack;
        const std::string domain(scene.verdicts->domainName(scene.verdicts->winner(scene.flame->stackNode(stack))));
        byDomain[domain].push_back(stack);
    }
    sink(fmt::format(R"({{"$schema":"https://www.speedscope.app/file-format-schema.json","name":{},)"
                     R"("exporter":"ringfire@{}","shared":{{"frames":[)",
                     compactJson(scene.capture().name), RINGFIRE_VERSION));
    writeSpeedscopeFrames(scene.capture().frames, sink);
    sink(R"(]},"profiles":[)");
    writeSpeedscopeProfile(scene, scene.describe(), scene.flame->total(kRootBox), all, sink);
    for (const DomainTotal& domain : scene.totals->domains) {
        if (const auto stacks = byDomain.find(domain.name); stacks != byDomain.end()) {
            sink(",");
            writeSpeedscopeProfile(scene, domain.name, domain.weight, stacks->second, sink);
        }
    }
    sink("]}\n");
}

void exportStacks(const Scene& scene, OutputFormat format, const std::filesystem::path& path)
{
    checkOutput(path, format, inputsOf(*scene.request.capture));
    const auto write = format == OutputFormat::Folded ? writeFolded : writeSpeedscope;
    streamFileAtomically(path, [&](const TextSink& sink) { write(scene, sink); });
}

} // namespace ringfire
