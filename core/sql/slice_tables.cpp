#include "core/sql/slice_tables.h"

#include "core/sql/thread_tables.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

SqlKey keyOfSlice(std::uint32_t id)
{
    return id == kNoSlice ? kSqlNull : SqlKey{id};
}

SqlKey keyIfKnown(const auto& number)
{
    return number ? SqlKey{*number} : kSqlNull;
}

SqlColumn rowNumberColumn(std::string name, std::uint32_t rowCount)
{
    return {.name = std::move(name),
            .open = [](const Progress&) { return SqlReader{[](std::uint32_t row) { return SqlKey{row}; }}; },
            .distinct = rowCount,
            .isRowNumber = true};
}

/// A column that needs nothing worked out first.
SqlColumn sliceColumn(const Slices& slices, std::string name, std::size_t distinct, auto read)
{
    SqlReader reader{[&slices, read](std::uint32_t id) -> SqlKey { return std::invoke(read, slices[id]); }};
    return {std::move(name), SqlType::Integer, [kept = std::move(reader)](const Progress&) { return kept; }, distinct};
}

SqlColumn pointingAtSlices(SqlColumn column)
{
    column.holdsSlices = true;
    column.role = column.isRowNumber ? SqlRole::Plain : SqlRole::Link;
    return column;
}

SqlColumn aliasOf(SqlColumn column, std::string name)
{
    column.name = std::move(name);
    column.role = SqlRole::Alias;
    return column;
}

/// As the profiler writes it. A line that the capture does not settle is a question mark.
std::string profilersNameOf(const Frame& frame)
{
    if (frame.file.empty() || frame.kind != FrameKind::Python)
        return std::string(frame.name);
    return fmt::format("{}({}): {}", frame.file, frame.line == 0 ? "?" : std::to_string(frame.line), frame.name);
}

std::string kinetosCategoryOf(const Frame& frame)
{
    const bool isDriver = frame.name.starts_with("cu") && !frame.name.starts_with("cuda");
    switch (frame.kind) {
    case FrameKind::Python: return "python_function";
    case FrameKind::Op:
    case FrameKind::ForwardOp: return "cpu_op";
    case FrameKind::Annotation: return "user_annotation";
    case FrameKind::Runtime: return isDriver ? "cuda_driver" : "cuda_runtime";
    case FrameKind::Kernel: return "kernel";
    case FrameKind::Memcpy: return "gpu_memcpy";
    case FrameKind::Memset: return "gpu_memset";
    default: return {};
    }
}

std::vector<std::string> textsByFrame(const FrameTable& frames, std::string (*textOfFrame)(const Frame&))
{
    std::vector<std::string> texts(frames.size());
    for (std::size_t frame = 0; frame < texts.size(); ++frame)
        texts[frame] = textOfFrame(frames[toId<FrameId>(frame)]);
    return texts;
}

/// The slices of the profiler's steps share one frame, and get their numbers back here.
SqlReader sliceNameReader(const Slices& slices)
{
    const Capture& capture = slices.capture();
    std::vector<std::string> names = textsByFrame(capture.frames, profilersNameOf);
    std::optional<FrameId> stepFrame;
    for (std::size_t frame = 0; frame < names.size(); ++frame) {
        if (names[frame] == kStepFrame && capture.frames.rows()[frame].kind == FrameKind::Annotation)
            stepFrame = toId<FrameId>(frame);
    }
    std::vector<std::size_t> firstSteps;
    for (const Rank& rank : capture.ranks) {
        firstSteps.push_back(names.size());
        for (const Step& step : rank.steps)
            names.push_back(fmt::format("{}#{}", kStepFrame, step.number));
    }
    return readerThrough(readerOfTexts(names), [&slices, stepFrame, firstSteps](std::uint32_t id) {
        const FoundSlice slice = slices[id];
        const FrameId frame = slices.frameOf(slice);
        if (frame != stepFrame || !slice.rank().hasProfilerSteps())
            return toIndex(frame);
        const std::vector<Step>& steps = slice.rank().steps;
        const auto own =
            std::ranges::equal_range(steps, slice.start(), {}, [](const Step& step) { return step.range.start; });
        if (own.size() != 1)
            return toIndex(frame);
        return firstSteps[slice.track.rankIndex] + static_cast<std::size_t>(own.begin() - steps.begin());
    });
}

SqlReader sliceCategoryReader(const Slices& slices)
{
    return readerThrough(readerOfTexts(textsByFrame(slices.capture().frames, kinetosCategoryOf)),
                         [&slices](std::uint32_t id) { return toIndex(slices.frameOf(slices[id])); });
}

SqlReader sliceDomainReader(const Slices& slices, const Verdicts& verdicts)
{
    return readerThrough(readerOfTexts(verdicts.domains()), [&slices, &verdicts](std::uint32_t id) {
        return verdicts.domainOf(verdicts.winner(slices[id].node()));
    });
}

/// GPU work without shapes of its own has those of its operator.
SqlReader sliceShapesReader(const Slices& slices, const std::vector<std::uint32_t>& operators)
{
    std::vector<std::string> texts;
    std::vector<std::size_t> firstTexts;
    for (const Rank& rank : slices.capture().ranks) {
        firstTexts.push_back(texts.size());
        for (std::size_t text = 0; text < rank.argsPool.text.size(); ++text)
            texts.emplace_back(rank.argsPool.text[toId<StringId>(text)]);
    }
    return readerThrough(readerOfTexts(texts), [&slices, &operators, firstTexts](std::uint32_t id) {
        const FoundSlice slice = slices[id];
        StringId shapes = slice.rank().argsOf(slice.place()).shapes;
        if (shapes == kNoText && operators[id] != kNoSlice)
            shapes = slice.rank().argsOf(slices[operators[id]].place()).shapes;
        return firstTexts[slice.track.rankIndex] + toIndex(shapes);
    });
}

SqlReader readerOfSlices(const std::vector<std::uint32_t>& ids)
{
    return {[&ids](std::uint32_t row) { return keyOfSlice(ids[row]); }};
}

SqlReader readerOfNumbers(const auto& numbers)
{
    return {[&numbers](std::uint32_t row) { return SqlKey{numbers[row]}; }};
}

/// GPU work belongs to the step that launched it.
SqlKey stepOfSlice(const FoundSlice& slice)
{
    const EventPlace place = slice.place();
    const Rank& rank = slice.rank();
    return keyIfKnown(rank.stepAt(place.onGpu ? rank.streams[place.track].launchTimes[place.row] : slice.start()));
}

/// SQLite would hand a function's argument to the first alias, as to any hidden column.
SqlTable slicesForFunction(SqlSource& source, const Progress& progress)
{
    SqlTable table = sliceSqlTable(source, progress);
    table.dropAliases();
    return table;
}

} // namespace

SqlTable sliceSqlTable(SqlSource& source, const Progress&)
{
    constexpr std::size_t kUsualNames = 200;
    const Slices& slices = *source.slices();
    const std::uint32_t count = slices.size();
    const SqlColumn id = pointingAtSlices(rowNumberColumn("id", count));
    const SqlColumn category{"category", SqlType::Text, [&](const Progress&) { return sliceCategoryReader(slices); }};
    SqlColumn track =
        sliceColumn(slices, "track_id", slices.tracks().size(), [](const FoundSlice& slice) { return slice.track.id; });
    track.role = SqlRole::Link;
    return {
        count,
        {id,
         sliceColumn(slices, "ts", count, &FoundSlice::start),
         sliceColumn(slices, "dur", count / 10, &FoundSlice::duration),
         {"name", SqlType::Text, [&](const Progress&) { return sliceNameReader(slices); }, kUsualNames},
         category,
         track,
         pointingAtSlices({"parent_id", SqlType::Integer,
                           [&](const Progress& progress) { return readerOfSlices(source.nesting(progress).parents); },
                           count / 2}),
         {"depth", SqlType::Integer,
          [&](const Progress& progress) { return readerOfNumbers(source.nesting(progress).depths); }},
         pointingAtSlices(rowNumberColumn("arg_set_id", count)),
         sliceColumn(slices, "rank", slices.capture().ranks.size(),
                     [](const FoundSlice& slice) { return keyIfKnown(slice.rank().number); }),
         sliceColumn(slices, "step", 10, stepOfSlice),
         {"domain", SqlType::Text,
          [&](const Progress& progress) { return sliceDomainReader(slices, *source.verdicts(progress)); }},
         {"self_dur", SqlType::Integer,
          [&](const Progress& progress) { return readerOfNumbers(source.selfTimes(progress)); }, count / 10},
         pointingAtSlices({"op_id", SqlType::Integer,
                           [&](const Progress& progress) { return readerOfSlices(source.operatorSlices(progress)); },
                           count / 2}),
         {"shapes", SqlType::Text,
          [&](const Progress& progress) { return sliceShapesReader(slices, source.operatorSlices(progress)); },
          kUsualNames},
         aliasOf(id, "slice_id"),
         aliasOf(category, "cat")}};
}

SqlTable threadSliceSqlTable(SqlSource& source, const Progress& progress)
{
    const Slices& slices = *source.slices();
    SqlTable table = sliceSqlTable(source, progress);
    for (SqlColumn column : threadDetailsSqlTable(source, progress).columns) {
        column.open = [&slices, byTrack = column.open(progress)](const Progress&) {
            return readerThrough(byTrack, [&slices](std::uint32_t id) { return slices[id].track.id; });
        };
        table.columns.push_back(std::move(column));
    }
    return table;
}

SqlTable ancestorSqlTable(SqlSource& source, const Progress& progress)
{
    SqlTable table = slicesForFunction(source, progress);
    table.rowsFor = [&source](std::uint32_t id, const Progress& during) {
        const SliceNesting& nesting = source.nesting(during);
        std::vector<std::uint32_t> outermostFirst(nesting.depths[id]);
        for (std::uint32_t above = nesting.parents[id]; above != kNoSlice; above = nesting.parents[above])
            outermostFirst[nesting.depths[above]] = above;
        return outermostFirst;
    };
    return table;
}

SqlTable descendantSqlTable(SqlSource& source, const Progress& progress)
{
    SqlTable table = slicesForFunction(source, progress);
    table.rowsFor = [&source](std::uint32_t id, const Progress& during) {
        const std::vector<std::uint32_t>& depths = source.nesting(during).depths;
        std::vector<std::uint32_t> below;
        for (std::uint32_t next = id + 1; next < depths.size() && depths[next] > depths[id]; ++next)
            below.push_back(next);
        return below;
    };
    return table;
}

SqlTable flowSqlTable(SqlSource& source, const Progress& progress)
{
    using Ends = std::shared_ptr<std::vector<std::uint32_t>>;
    const Slices& slices = *source.slices();
    const Ends launches = std::make_shared<Ends::element_type>();
    const Ends works = std::make_shared<Ends::element_type>();
    for (std::uint32_t id = 0; id < slices.size(); ++id) {
        progress.throwIfCancelled(id);
        const FoundSlice slice = slices[id];
        if (const std::optional<EventPlace> launch = slice.launch()) {
            launches->push_back(slices.idOf(slice.track.rankIndex, *launch));
            works->push_back(id);
        }
    }
    const auto count = static_cast<std::uint32_t>(works->size());
    const auto endColumn = [count](std::string name, const Ends& ends) {
        return pointingAtSlices(
            {std::move(name), SqlType::Integer, [ends](const Progress&) { return readerOfSlices(*ends); }, count});
    };
    return {count, {rowNumberColumn("id", count), endColumn("slice_out", launches), endColumn("slice_in", works)}};
}

} // namespace ringfire
