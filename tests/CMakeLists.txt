find_package(Qt6 6.2 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

# Tests compile far longer than they run.
add_compile_options(-O0)

ringfire_sources(sources support/*.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC ringfire_core Qt6::Test rapidcheck)
target_compile_definitions(test_support PUBLIC
    RINGFIRE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RINGFIRE_CLI="$<TARGET_FILE:ringfire-cli>")
add_dependencies(test_support ringfire-cli)

# One executable for a folder, and one CTest test for each *_test.cpp in it.
function(ringfire_tests folder)
    ringfire_sources(sources ${folder}/*.cpp)
    add_executable(${folder}_tests ${sources})
    ringfire_automoc(${folder}_tests)
    target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
    target_precompile_headers(${folder}_tests PRIVATE
        <QTest> <absl/container/flat_hash_map.h> <fmt/core.h> <nlohmann/json.hpp> <rapidcheck.h> <filesystem>)
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${name} COMMAND ${folder}_tests ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
    endforeach()
endfunction()

ringfire_tests(core)
if(RINGFIRE_WINDOW)
    ringfire_tests(ui ringfire_ui)
    target_precompile_headers(ui_tests PRIVATE <QtWidgets>)
    add_subdirectory(perf)
endif()
