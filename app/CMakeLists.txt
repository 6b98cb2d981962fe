find_package(CLI11 REQUIRED)

ringfire_sources(sources cli/*.cpp)
add_executable(ringfire-cli ${sources})
target_link_libraries(ringfire-cli PRIVATE ringfire_core CLI11::CLI11)
# CLI11 is all in its header, and slow to compile: do so once, and for size.
set_target_properties(ringfire-cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(ringfire-cli PRIVATE $<$<CONFIG:Release>:-Os>)

add_executable(ringfire-bench bench/main.cpp bench/options.cpp)
set_target_properties(ringfire-bench PROPERTIES UNITY_BUILD ON)
target_link_libraries(ringfire-bench PRIVATE ringfire_gloo ringfire_nccl ringfire_bench ringfire_kernels CLI11::CLI11)
target_compile_options(ringfire-bench PRIVATE -O0)

if(RINGFIRE_WINDOW)
    add_executable(ringfire window/main.cpp)
    ringfire_use_ui(ringfire)
endif()
