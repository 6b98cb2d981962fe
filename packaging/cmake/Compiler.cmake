set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises both inside the standard library's own string and optional code.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
        # Raised for any lookup that takes a temporary key and returns a reference.
        add_compile_options(-Wno-dangling-reference)
    endif()
endif()
if(RINGFIRE_WERROR)
    add_compile_options(-Werror)
endif()
if(RINGFIRE_SANITIZE)
    add_compile_options(-fsanitize=${RINGFIRE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${RINGFIRE_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
    # ccache passes over anything that uses a precompiled header unless it is told this.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        # Clang would refuse a cached header once an upgrade has touched a file in it.
        add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
    endif()
endif()

# Every .cpp file under the current folder, so that a new file needs no line here.
function(ringfire_sources out)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
    set(${out} ${found} PARENT_SCOPE)
endfunction()

# Under Ninja, moc runs again only when a file that it has read changes, and so would miss a new one.
function(ringfire_automoc target)
    get_target_property(sources ${target} SOURCES)
    if(NOT "${sources}" STREQUAL "${${target}_MOC_SOURCES}")
        set(${target}_MOC_SOURCES "${sources}" CACHE INTERNAL "")
        file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
    endif()
    set_target_properties(${target} PROPERTIES AUTOMOC ON)
endfunction()
