#include "core/saved/saved_view.h"

#include "core/base/text.h"
#include "core/io/atomic_file.h"
#include "core/io/bounded_text.h"
#include "core/io/json_integer.h"
#include "core/io/sqlite.h"
#include "core/table/view_json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace ringfire {
namespace {

using SavedJson = nlohmann::ordered_json;

constexpr const char* kVersionKey = "ringfire_view";
constexpr Limit kSavedViewBytes{"bytes in a saved view", std::size_t{32} << 20};

/// JSON has no string for a name that is not UTF-8, so that becomes a list of bytes.
SavedJson bytesToJson(const std::string& bytes)
{
    return isUtf8(bytes) ? SavedJson(bytes) : SavedJson(std::vector<unsigned char>(bytes.begin(), bytes.end()));
}

std::string bytesFromJson(const SavedJson& value)
{
    if (!value.is_array())
        return value.get<std::string>();
    std::string bytes;
    for (const SavedJson& byte : value)
        bytes += static_cast<char>(integerFromJson<unsigned char>(byte, "paths"));
    return bytes;
}

SavedJson pathToJson(const std::filesystem::path& path, const std::filesystem::path& folder)
{
    return {{"absolute", bytesToJson(path)}, {"relative", bytesToJson(path.lexically_relative(folder))}};
}

std::filesystem::path pathFromJson(const SavedJson& value, const std::filesystem::path& folder)
{
    const std::string relative = bytesFromJson(value.value("relative", SavedJson("")));
    std::filesystem::path beside = (folder / relative).lexically_normal();
    if (!beside.has_filename())
        beside = beside.parent_path();
    std::error_code absent;
    const std::filesystem::path whole = bytesFromJson(value.at("absolute"));
    const bool hasMoved = !exists(whole, absent) && !relative.empty() && exists(beside, absent);
    return hasMoved ? beside : whole;
}

SavedJson pathsToJson(const Paths& paths, const std::filesystem::path& folder)
{
    SavedJson list = SavedJson::array();
    for (const std::filesystem::path& path : paths)
        list.push_back(pathToJson(path, folder));
    return list;
}

Paths pathsFromJson(const SavedJson& list, const std::filesystem::path& folder)
{
    Paths paths;
    for (const SavedJson& value : list)
        paths.push_back(pathFromJson(value, folder));
    return paths;
}

SavedJson captureToJson(const SavedCapture& capture, const std::filesystem::path& folder)
{
    SavedJson notes = SavedJson::array();
    for (const Note& note : capture.notes)
        notes.push_back({{"start_ns", note.times.start}, {"end_ns", note.times.end}, {"text", note.text}});
    SavedJson written{{"key", capture.key},
                      {"paths", pathsToJson(capture.origin.paths, folder)},
                      {"index", capture.origin.index},
                      {"ranks", capture.ranks},
                      {"events", capture.events},
                      {"notes", notes}};
    const ReadChoices& choices = capture.origin.choices;
    if (!choices.graphs.empty())
        written["graphs"] = pathsToJson(choices.graphs, folder);
    if (!choices.stepFrame.empty())
        written["step_frame"] = choices.stepFrame;
    return written;
}

/// Far longer than any capture, and short enough that no sum of two times overflows.
void checkSavedTimes(TimeRange times, std::string_view what)
{
    constexpr Nanos kFarthest = INT64_MAX / 4;
    if (times.start > times.end || times.start < -kFarthest || times.end > kFarthest)
        throw Error(fmt::format("the times of {} are not a valid range", what));
}

SavedCapture captureFromJson(const SavedJson& value, const std::filesystem::path& folder)
{
    const auto count = [&](const char* key) {
        return integerFromJson<std::size_t>(value.value(key, SavedJson(0)), key);
    };
    SavedCapture capture{value.at("key").get<std::string>(),
                         {pathsFromJson(value.at("paths"), folder), count("index")}};
    capture.origin.choices = {pathsFromJson(value.value("graphs", SavedJson::array()), folder),
                              value.value("step_frame", "")};
    capture.ranks = count("ranks");
    capture.events = count("events");
    for (const SavedJson& note : value.value("notes", SavedJson::array())) {
        const auto time = [&](const char* key) { return integerFromJson<Nanos>(note.at(key), key); };
        const TimeRange times{time("start_ns"), time("end_ns")};
        checkSavedTimes(times, "a note");
        capture.notes.push_back({times, note.at("text").get<std::string>()});
    }
    return capture;
}

void checkSavedVersion(const SavedJson& document)
{
    if (!document.is_object() || !document.contains(kVersionKey) || !document[kVersionKey].is_number_unsigned())
        throw Error(
            fmt::format("\"{}\" must give its format as a whole number, so it is not a saved view", kVersionKey));
    if (document[kVersionKey] > kSavedViewVersion)
        throw Error(fmt::format("it has format {}, and this Ringfire reads up to {}. Use a newer release",
                                document[kVersionKey].dump(), kSavedViewVersion));
}

SavedView savedViewFromJson(const SavedJson& document, const std::filesystem::path& folder)
{
    checkSavedVersion(document);
    SavedView saved{.runs = pathsFromJson(document.value("runs", SavedJson::array()), folder),
                    .colorsByRule = document.value("color_by_rule", false),
                    .litRule = document.value("lit_rule", ""),
                    .inspector = document.value("inspector", ""),
                    .view = viewFromJson(document.at("view"))};
    for (const SavedJson& capture : document.at("captures"))
        saved.captures.push_back(captureFromJson(capture, folder));

    const SavedJson rules = document.value("rules", SavedJson::object());
    saved.builtInRules = rules.value("built_in", "");
    if (rules.contains("file"))
        saved.ruleFile = pathFromJson(rules["file"], folder);
    if (rules.contains("edited"))
        saved.editedRules = rules["edited"].get<std::string>();

    checkSavedTimes(saved.view.range.value_or(TimeRange()), "\"range\"");
    checkSavedTimes(saved.view.visibleTimes.value_or(TimeRange()), "\"visible_times\"");
    for (const auto& [rank, shift] : saved.view.rangeShifts)
        checkSavedTimes({shift, shift}, "\"range_shifts\"");
    return saved;
}

std::filesystem::path folderOfView(const std::filesystem::path& path)
{
    return absolute(path).lexically_normal().parent_path();
}

} // namespace

std::string writeSavedView(const SavedView& saved, const std::filesystem::path& folder)
{
    SavedJson captures = SavedJson::array();
    for (const SavedCapture& capture : saved.captures)
        captures.push_back(captureToJson(capture, folder));
    SavedJson rules = SavedJson::object();
    if (!saved.builtInRules.empty())
        rules["built_in"] = saved.builtInRules;
    if (!saved.ruleFile.empty())
        rules["file"] = pathToJson(saved.ruleFile, folder);
    if (saved.editedRules)
        rules["edited"] = *saved.editedRules;
    const SavedJson document{{kVersionKey, kSavedViewVersion},
                             {"captures", captures},
                             {"runs", pathsToJson(saved.runs, folder)},
                             {"rules", rules},
                             {"color_by_rule", saved.colorsByRule},
                             {"lit_rule", saved.litRule},
                             {"inspector", saved.inspector},
                             {"view", viewToJson(saved.view)}};
    return document.dump(1, ' ', false, SavedJson::error_handler_t::replace) + '\n';
}

SavedView parseSavedView(std::string_view text, const std::filesystem::path& folder)
try {
    checkJsonNesting(text);
    return savedViewFromJson(SavedJson::parse(text), folder);
} catch (const SavedJson::exception& error) {
    // The library puts its own name for the fault first, in brackets.
    const std::string_view message = error.what();
    throw Error("it is damaged: " + printable(message.substr(message.find("] ") + 2)));
}

bool looksLikeSavedView(const std::filesystem::path& path)
try {
    if (!is_regular_file(path))
        return false;
    // A program that sorts the keys puts the version after the captures.
    constexpr std::size_t kStartLookedAt = 16'384;
    Progress progress;
    InputFile input(path, progress);
    const std::string_view start = input.peek(kStartLookedAt);
    // Packs have the same ending.
    return !looksLikeDatabase(start)
        && (path.extension() == kSavedViewEnding || contains(start, fmt::format("\"{}\":", kVersionKey)));
} catch (const std::runtime_error&) {
    return false;
}

SavedView readSavedView(const std::filesystem::path& path)
try {
    Progress progress;
    InputFile input(path, progress);
    return parseSavedView(withoutTitle(readBoundedText(input, kSavedViewBytes, progress)), folderOfView(path));
} catch (const Error& error) {
    throw Error(fmt::format("The saved view {} was not opened: {}.", printable(path.string()), error.what()));
}

void saveView(const SavedView& saved, const std::filesystem::path& path)
{
    std::error_code absent;
    if (is_regular_file(path, absent) && file_size(path, absent) > 0 && !looksLikeSavedView(path))
        throw Error(printable(path.string()) + " is not a saved view, so it was not replaced. Choose another name.");
    writeFileAtomically(path, writeSavedView(saved, folderOfView(path)));
}

ViewState withCaptureKeys(ViewState view, const std::map<std::string, std::string>& newKeys)
{
    const auto replace = [&](std::string& key) { key = newKeys.contains(key) ? newKeys.at(key) : std::string(); };
    replace(view.capture);
    for (std::optional<WrittenSide>* side : {&view.base, &view.candidate}) {
        if (*side)
            replace((*side)->capture);
    }
    return view;
}

} // namespace ringfire
