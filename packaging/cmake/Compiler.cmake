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
# Nothing here is a shared library, so a function may be inlined into its neighbours.
add_compile_options(-fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises both inside the standard library's own string and optional code.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
    # It takes each source of a unit for a header, where a type from an anonymous namespace would be a fault.
    add_compile_options(-Wno-subobject-linkage)
    # It then collects its garbage only above 512 MiB, which saves about a tenth of its time.
    add_compile_options(--param=ggc-min-heapsize=524288)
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
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${RINGFIRE_SANITIZE})
endif()

# No object holds the checkout's path, so a clone in another folder can take it from the cache.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
find_program(CCACHE ccache)
if(CCACHE)
    # Without that sloppiness, ccache passes over anything that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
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

# Compiles the sources of each folder as one unit, since most of a small file's time goes to its headers.
function(ringfire_unit_per_folder target)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} unit)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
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
