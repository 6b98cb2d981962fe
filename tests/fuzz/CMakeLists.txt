set(wire ${PROJECT_SOURCE_DIR}/core/bench/meet/wire.cpp)
if(NOT RINGFIRE_FUZZ)
    # Any compiler can take the seeds, and with them every past finding, through the targets.
    add_executable(fuzz_replay replay.cpp entry.cpp targets.cpp ${wire})
    target_link_libraries(fuzz_replay PRIVATE ringfire_core)
    add_test(NAME fuzz_seeds COMMAND fuzz_replay ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
    set_tests_properties(fuzz_seeds PROPERTIES LABELS core)
    return()
endif()

# Of the core, only the parsers and what they need, since instrumented code is slow to compile.
get_target_property(sources ringfire_core SOURCES)
set(parts
    "(base|io|model|import|remote|load|rules|saved|analysis/logs)/.*"
    "table/view_(json|state)"
    "analysis/hangs/rank_hosts"
    "analysis/operators/(.*formulas|operator_inputs|peaks)"
    "runs/(inference|inspector_metrics|json_logs|log_lines|log_run|nccl_tests_text|rccl_report)")
list(JOIN parts "|" parts)
list(FILTER sources INCLUDE REGEX "/core/(${parts})\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/rules/(explain|verdicts)\\.cpp$")
add_executable(ringfire-fuzz entry.cpp targets.cpp ${wire} ${sources})
target_include_directories(ringfire-fuzz PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PARSERS REQUIRED IMPORTED_TARGET absl_flat_hash_map absl_flat_hash_set fmt libarchive libisal libzstd re2 sqlite3)
find_package(Iconv REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
target_link_libraries(ringfire-fuzz PRIVATE PkgConfig::PARSERS Iconv::Iconv simdjson::simdjson tomlplusplus::tomlplusplus)
target_include_directories(ringfire-fuzz SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_compile_definitions(ringfire-fuzz PRIVATE RINGFIRE_VERSION="${PROJECT_VERSION}" _GLIBCXX_ASSERTIONS)
target_compile_options(ringfire-fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(ringfire-fuzz PRIVATE -fsanitize=fuzzer)
target_precompile_headers(ringfire-fuzz PRIVATE
    <absl/container/flat_hash_map.h> <fmt/format.h> <algorithm> <filesystem> <functional> <map> <memory> <mutex>)
