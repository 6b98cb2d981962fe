#include "core/rules/rule_file.h"

#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/load/output_file.h"
#include "core/rules/mosaic_json.h"
#include "core/rules/rule_parser.h"
#include "core/rules/rule_writer.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace ringfire {

RuleSource openRules(const std::string& nameOrPath)
{
    RuleSource source{RuleSource::From::BuiltIn, nameOrPath, {}, {}};
    if (const auto text = builtInText(nameOrPath)) {
        source.text = *text;
    } else if (std::error_code ignored;
               nameOrPath != kStandardStream && !std::filesystem::exists(nameOrPath, ignored)) {
        throw Error(fmt::format("{}: there is no such rule file, and the built-in sets are {}", printable(nameOrPath),
                                join(builtInNames(), ", ")));
    } else {
        source.text = readWholeFile(nameOrPath, limits::kRuleFileBytes);
        source.from = trimmed(source.text).starts_with('{') ? RuleSource::From::MosaicFile : RuleSource::From::TomlFile;
        if (source.from == RuleSource::From::MosaicFile)
            source.text = writeRules(importMosaic(source.text, toUtf8(nameOrPath)));
    }
    source.set = std::make_shared<const RuleSet>(parseRules(source.text, toUtf8(nameOrPath)));
    return source;
}

bool looksLikeRuleFile(const std::filesystem::path& path)
{
    constexpr std::size_t kMostBytes = std::size_t{256} << 10;
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
        return false;
    if (path.extension() == ".toml")
        return true;
    try {
        Progress progress;
        InputFile input(path, progress);
        const std::string_view text = trimmed(input.peek(kMostBytes));
        if (!text.starts_with('{'))
            return contains(text, "[[rule]]") && contains(text, "format");
        if (contains(text, "\"traceEvents\""))
            return false;
        const auto json = nlohmann::json::parse(text, nullptr, false);
        return json.is_object() && !json.empty()
            && std::all_of(json.begin(), json.end(), [](const auto& value) { return value.is_string(); });
    } catch (const Error&) {
        return false;
    }
}

std::vector<std::string> exportRules(const RuleSource& source, const std::filesystem::path& path)
{
    if (lowerCase(path.extension().string()) != ".json") {
        writeOutput(path, source.text);
        return {};
    }
    MosaicExport exported = exportMosaic(*source.set);
    writeOutput(path, exported.json);
    return std::move(exported.losses);
}

} // namespace ringfire
