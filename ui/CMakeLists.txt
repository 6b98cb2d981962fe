find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets Charts)

ringfire_sources(sources *.cpp *.h)
add_library(ringfire_ui STATIC ${sources})
ringfire_automoc(ringfire_ui)
target_link_libraries(ringfire_ui PUBLIC ringfire_core Qt6::Widgets Qt6::Charts)
target_precompile_headers(ringfire_ui PRIVATE <QtWidgets> <absl/container/flat_hash_map.h> <fmt/core.h> <filesystem>)
# The heavy work is in core and in Qt, so a quick build is worth more here than the last optimisation.
target_compile_options(ringfire_ui PRIVATE $<$<CONFIG:Release>:-O1>)
