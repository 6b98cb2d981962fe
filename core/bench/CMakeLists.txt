file(GLOB sources CONFIGURE_DEPENDS *.cpp launch/*.cpp meet/*.cpp record/*.cpp)
add_library(ringfire_bench STATIC ${sources})
target_link_libraries(ringfire_bench PUBLIC ringfire_core)
ringfire_unit_per_folder(ringfire_bench)
set_source_files_properties(numbers.cpp PROPERTIES COMPILE_OPTIONS -O3)

find_package(Gloo CONFIG QUIET)
if(Gloo_FOUND)
    add_library(ringfire_gloo OBJECT gloo/gloo_backend.cpp gloo/gloo_calls.cpp)
    set_target_properties(ringfire_gloo PROPERTIES UNITY_BUILD ON)
    target_link_libraries(ringfire_gloo PUBLIC gloo)
else()
    message(WARNING "Gloo was not found, so ringfire-bench will not run on CPUs. Install libgloo-dev.")
    add_library(ringfire_gloo OBJECT gloo/absent.cpp)
endif()
target_link_libraries(ringfire_gloo PUBLIC ringfire_bench)

include(${PROJECT_SOURCE_DIR}/packaging/cmake/FindNccl.cmake)
if(RINGFIRE_HAS_NCCL)
    add_library(ringfire_nccl OBJECT nccl/communicators.cpp nccl/gpu_probe.cpp nccl/nccl_api.cpp nccl/nccl_backend.cpp)
    set_target_properties(ringfire_nccl PROPERTIES UNITY_BUILD ON)
    target_include_directories(ringfire_nccl SYSTEM PUBLIC ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_definitions(ringfire_nccl PRIVATE RINGFIRE_NCCL_FOLDER="${NCCL_LIBRARY_DIR}")
    target_link_libraries(ringfire_nccl PUBLIC ${CMAKE_DL_LIBS})

    # The kernels and CUDA's runtime are kept apart from the backend, so that tests can put a stand-in under it.
    # The runtime is static and NCCL is opened at run time, so the program starts on a machine with neither.
    add_custom_command(OUTPUT kernels.o
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -arch=all-major -Xcompiler -fPIC -I${PROJECT_SOURCE_DIR}
            "$<$<BOOL:${RINGFIRE_WERROR}>:-Werror=all-warnings>" -c ${CMAKE_CURRENT_SOURCE_DIR}/nccl/kernels.cu -o kernels.o
        DEPENDS nccl/kernels.cu nccl/kernels.h stamp.h COMMAND_EXPAND_LISTS VERBATIM)
    add_library(ringfire_kernels STATIC ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
    set_target_properties(ringfire_kernels PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(ringfire_kernels PUBLIC CUDA::cudart_static)
else()
    add_library(ringfire_nccl OBJECT nccl/absent.cpp)
    add_library(ringfire_kernels INTERFACE)
endif()
target_link_libraries(ringfire_nccl PUBLIC ringfire_bench)
