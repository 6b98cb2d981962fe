find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Iconv REQUIRED)
# Only headers. The name of its CMake target differs between versions.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
# Newer versions of CMake have renamed the target.
add_library(ringfire_sqlite INTERFACE)
target_link_libraries(ringfire_sqlite INTERFACE $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3>)

set(rules ${PROJECT_SOURCE_DIR}/resources/rules)
ringfire_embed_text(${PROJECT_BINARY_DIR}/generated/built_in_rules.inc
    ${rules}/pytorch.toml ${rules}/kernels.toml ${rules}/mosaic.toml)
ringfire_embed_text(${PROJECT_BINARY_DIR}/generated/built_in_peaks.inc ${PROJECT_SOURCE_DIR}/resources/peaks.toml)
set(report ${PROJECT_SOURCE_DIR}/resources/report)
ringfire_embed_text(${PROJECT_BINARY_DIR}/generated/report_files.inc ${report}/style.css ${report}/script.js)
# A report's policy lets no script run but the one with this hash.
file(SHA256 ${report}/script.js script_hash)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/report_script_hash.inc CONTENT "\"${script_hash}\"\n")

ringfire_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/core/bench/")
add_library(ringfire_core STATIC ${sources})
ringfire_unit_per_folder(ringfire_core)
target_include_directories(ringfire_core PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(ringfire_core PUBLIC RINGFIRE_VERSION="${PROJECT_VERSION}")
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    # Keeps fmt::format in <fmt/core.h>, which in older versions compiles much faster than <fmt/format.h>.
    target_compile_definitions(ringfire_core PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
target_link_libraries(ringfire_core
    PUBLIC absl::flat_hash_map absl::flat_hash_set fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE simdjson::simdjson ringfire_sqlite tomlplusplus::tomlplusplus PkgConfig::ISAL PkgConfig::RE2 PkgConfig::ZSTD
        Iconv::Iconv LibArchive::LibArchive)
target_include_directories(ringfire_core SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_precompile_headers(ringfire_core PRIVATE
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <fmt/core.h> <algorithm> <cmath> <deque>
    <filesystem> <functional> <map> <memory> <mutex> <numeric> <ranges> <set> <thread>)
set_source_files_properties(import/trace/trace_scanner.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # GCC clears the fields of each event with "rep stos", which is slower than memset at that size.
    set_property(SOURCE import/trace/trace_scanner.cpp APPEND PROPERTY COMPILE_OPTIONS -mstringop-strategy=libcall)
endif()

add_subdirectory(bench)
