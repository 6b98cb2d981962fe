ringfire_sources(sources *.cpp)
add_executable(ringfire_perf EXCLUDE_FROM_ALL ${sources})
target_link_libraries(ringfire_perf PRIVATE ringfire_ui)
