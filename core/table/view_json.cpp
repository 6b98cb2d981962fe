#include "core/table/view_json.h"

#include "core/base/error.h"
#include "core/base/ids.h"
#include "core/base/text.h"
#include "core/io/json_integer.h"

#include <nlohmann/json.hpp>

#include <span>

namespace ringfire {
namespace {

using ViewJson = nlohmann::ordered_json;

constexpr std::array<std::string_view, 2> kDirectionNames{"top-down", "bottom-up"};
constexpr std::array<std::string_view, 2> kOrderNames{"by-weight", "by-name"};
constexpr std::array<std::string_view, 6> kFrameViewNames{"tidy",      "all",     "python-only",
                                                          "no-python", "modules", "my-code"};

// One list of keys for each part serves both writing and reading.

void forEachKey(TimeRange& range, auto& visit)
{
    visit("start_ns", range.start);
    visit("end_ns", range.end);
}

void forEachKey(WrittenSlice& slice, auto& visit)
{
    visit("rank", slice.rank);
    visit("track", slice.track);
    visit("name", slice.name);
    visit("times", slice.times);
}

void forEachKey(WrittenSide& side, auto& visit)
{
    visit("capture", side.capture);
    visit("rank", side.rank);
    visit("device", side.device);
    visit("step", side.step);
}

void forEachKey(WrittenTrack& track, auto& visit)
{
    visit("rank", track.rank);
    visit("track", track.track);
}

void forEachKey(WhatIf& change, auto& visit)
{
    visit("target", change.target, kWhatIfTargetNames);
    visit("pattern", change.pattern);
    visit("factor", change.factor);
    visit("ranks", change.ranks);
    visit("label", change.label);
}

void forEachKey(TimelineChoices& timeline, auto& visit)
{
    visit("align_clocks", timeline.alignsClocks);
    visit("counters", timeline.showsCounters);
    visit("critical_path", timeline.showsCriticalPath);
    visit("open", timeline.open);
    visit("pinned", timeline.pinned);
}

void forEachKey(CollectivesChoices& collectives, auto& visit)
{
    visit("page", collectives.page);
    visit("grouping", collectives.grouping);
    visit("all_columns", collectives.showsAllColumns);
}

void forEachKey(MemoryChoices& memory, auto& visit)
{
    visit("page", memory.page);
    visit("axis", memory.axis);
    visit("grouping", memory.grouping);
    visit("visible", memory.visible);
}

void forEachKey(OperatorsChoices& operators, auto& visit)
{
    visit("grouping", operators.grouping);
    visit("page", operators.page);
    visit("all_columns", operators.showsAllColumns);
    visit("peak_tflops", operators.peakTeraflops);
    visit("peak_gb_s", operators.peakGigabytesPerSecond);
}

void forEachKey(DiffChoices& diff, auto& visit)
{
    visit("page", diff.page);
    visit("metric", diff.metric);
    visit("domain", diff.domain);
    visit("whole_totals", diff.wholeTotals);
    visit("per_rank", diff.perRank);
    visit("zoom", diff.zoom);
    visit("selection", diff.selection);
}

void forEachKey(ViewState& view, auto& visit)
{
    visit("capture", view.capture);
    visit("tab", view.tab, kTabNames);
    visit("metric", view.metric);
    visit("search", view.search);
    visit("rank", view.rank);
    visit("device", view.device);
    visit("step", view.step);
    visit("track", view.track);
    visit("domain", view.domain);
    visit("range", view.range);
    visit("range_shifts", view.rangeShifts);
    visit("visible_times", view.visibleTimes);
    visit("lines_scrolled", view.linesScrolled);
    visit("slice", view.slice);
    visit("zoom", view.zoom);
    visit("selection", view.selection);
    visit("direction", view.flame.direction, kDirectionNames);
    visit("order", view.flame.order, kOrderNames);
    visit("frames", view.flame.frames, kFrameViewNames);
    visit("collapse_recursion", view.flame.collapseRecursion);
    visit("backward_by_layer", view.stacks.backwardByLayer);
    visit("split_wait", view.stacks.splitWait);
    visit("fold_chains", view.foldsChains);
    visit("unfolded", view.unfolded);
    visit("moment", view.moment);
    visit("base", view.base);
    visit("candidate", view.candidate);
    visit("what_if", view.whatIfs);
    visit("timeline", view.timeline);
    visit("collectives", view.collectives);
    visit("memory", view.memory);
    visit("operators", view.operators);
    visit("diff", view.diff);
    visit("query", view.query);
}

template <typename T>
concept HasKeys = requires(T& part, int& visit) { forEachKey(part, visit); };

struct KeyWriter {
    ViewJson object = ViewJson::object();

    void operator()(const char* key, auto choice, std::span<const std::string_view> names)
    {
        object[key] = names[toIndex(choice)];
    }

    template <typename T>
    void operator()(const char* key, std::optional<T>& value)
    {
        if (value)
            (*this)(key, *value);
    }

    template <HasKeys T>
    void operator()(const char* key, std::vector<T>& values)
    {
        object[key] = ViewJson::array();
        for (T& value : values) {
            KeyWriter part;
            forEachKey(value, part);
            object[key].push_back(std::move(part.object));
        }
    }

    template <typename T>
    void operator()(const char* key, T& value)
    {
        if constexpr (HasKeys<T>) {
            KeyWriter part;
            forEachKey(value, part);
            object[key] = std::move(part.object);
        } else {
            object[key] = value;
        }
    }
};

struct KeyReader {
    const ViewJson& object;

    template <typename Choice>
    void operator()(const char* key, Choice& choice, const auto& names)
    {
        std::string name(names[toIndex(choice)]);
        (*this)(key, name);
        const auto found = std::ranges::find(names, name);
        if (found == names.end())
            throw Error("the view's \"" + std::string(key) + "\" cannot be \"" + printable(name) + '"');
        choice = toId<Choice>(found - names.begin());
    }

    template <typename T>
    void operator()(const char* key, std::optional<T>& value)
    {
        if (object.contains(key) && !object[key].is_null())
            (*this)(key, value.emplace());
    }

    template <HasKeys T>
    void operator()(const char* key, std::vector<T>& values)
    {
        if (!object.contains(key))
            return;
        for (const ViewJson& item : object[key]) {
            KeyReader part{item};
            forEachKey(values.emplace_back(), part);
        }
    }

    void operator()(const char* key, std::map<int, Nanos>& byRank)
    {
        std::vector<std::pair<ViewJson, ViewJson>> pairs;
        (*this)(key, pairs);
        for (const auto& [rank, time] : pairs)
            byRank.emplace(integerFromJson<int>(rank, key), integerFromJson<Nanos>(time, key));
    }

    template <typename T>
    void operator()(const char* key, T& value)
    {
        if (!object.contains(key))
            return;
        if constexpr (HasKeys<T>) {
            KeyReader part{object[key]};
            forEachKey(value, part);
        } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
            value = integerFromJson<T>(object[key], key);
        } else {
            try {
                object[key].get_to(value);
            } catch (const ViewJson::exception&) {
                throw Error("the view's \"" + std::string(key) + "\" has a value of the wrong type");
            }
        }
    }
};

} // namespace

nlohmann::ordered_json viewToJson(ViewState view)
{
    KeyWriter writer;
    forEachKey(view, writer);
    return std::move(writer.object);
}

ViewState viewFromJson(const nlohmann::ordered_json& object)
{
    if (!object.is_object())
        throw Error("a view is a JSON object");
    ViewState view;
    KeyReader reader{object};
    forEachKey(view, reader);
    return view;
}

} // namespace ringfire
