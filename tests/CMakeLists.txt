find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
# Qt would define the build's folders for QFINDTESTDATA, and a clone in another folder would then miss the cache.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

# Tests compile far longer than they run.
add_compile_options(-O0)

ringfire_sources(sources support/*.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC ringfire_core Qt6::Test rapidcheck)
ringfire_unit_per_folder(test_support)
add_dependencies(test_support ringfire-cli)

# One executable for a folder, and one CTest test for each *_test.cpp in it.
function(ringfire_tests folder)
    ringfire_sources(sources ${folder}/*.cpp)
    if(NOT RINGFIRE_HAS_NCCL)
        list(FILTER sources EXCLUDE REGEX "/tests/bench/nccl/")
    endif()
    add_executable(${folder}_tests ${sources})
    ringfire_automoc(${folder}_tests)
    target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
    set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${name} COMMAND ${folder}_tests ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS ${folder}
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;RINGFIRE_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
    endforeach()
endfunction()

find_package(LibArchive REQUIRED)
ringfire_tests(core ringfire_sqlite LibArchive::LibArchive)
target_precompile_headers(core_tests PRIVATE
    <QTest> <absl/container/flat_hash_map.h> <fmt/core.h> <nlohmann/json.hpp> <rapidcheck.h> <filesystem>)

# The stand-in in bench/nccl takes the place of ringfire_kernels, and so of CUDA's runtime.
ringfire_tests(bench ringfire_gloo ringfire_nccl ringfire_bench)
add_dependencies(bench_tests ringfire-bench)
set_tests_properties(gpu_test PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "No GPU: ")

if(NOT RINGFIRE_SANITIZE)
    # The tracer's tests again, with ThreadSanitizer on the code that two threads share.
    set(shared ${PROJECT_SOURCE_DIR}/core/bench)
    add_executable(tracer_races bench/main.cpp bench/tracer_test.cpp
        ${shared}/stamp_ring.cpp ${shared}/tracer.cpp ${shared}/watch.cpp)
    ringfire_automoc(tracer_races)
    target_compile_options(tracer_races PRIVATE -fsanitize=thread)
    target_link_libraries(tracer_races PRIVATE test_support -fsanitize=thread)
    # GCC 12's runtime cannot start at some of the addresses that newer kernels pick.
    add_test(NAME tracer_races COMMAND setarch -R $<TARGET_FILE:tracer_races> tracer_test)
    set_tests_properties(tracer_races PROPERTIES
        ENVIRONMENT "TSAN_OPTIONS=ignore_noninstrumented_modules=1" SKIP_REGULAR_EXPRESSION "failed to set personality")
endif()
if(RINGFIRE_WINDOW)
    ringfire_tests(ui)
    ringfire_use_ui(ui_tests)
    add_dependencies(ui_tests ringfire-bench)
    add_test(NAME layout_at_scale_2 COMMAND ui_tests layout_test)
    set_tests_properties(layout_at_scale_2 PROPERTIES TIMEOUT 300 LABELS ui
        ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QT_SCALE_FACTOR=2;RINGFIRE_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
    add_subdirectory(perf)
endif()
if(NOT RINGFIRE_FUZZ)
    add_subdirectory(fuzz)
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME golden_test COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/golden/check.py $<TARGET_FILE:ringfire-cli>)
set_tests_properties(golden_test PROPERTIES TIMEOUT 300 LABELS core)
add_test(NAME docs_test
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/check.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(docs_test PROPERTIES TIMEOUT 600 LABELS docs)
add_subdirectory(sharing)
add_test(NAME report_page_test
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/browser/report_page_test.py $<TARGET_FILE:ringfire-cli>)
set_tests_properties(report_page_test PROPERTIES TIMEOUT 300 LABELS browser SKIP_RETURN_CODE 77)
