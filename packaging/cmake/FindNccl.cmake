# Looks for the CUDA toolkit and NCCL's header, and sets RINGFIRE_HAS_NCCL.
find_package(CUDAToolkit 11.8 QUIET)

execute_process(COMMAND python3 -c "import nvidia.nccl as m; print(list(m.__path__)[0], end='')"
    OUTPUT_VARIABLE wheel ERROR_QUIET)
set(places ${NCCL_ROOT} $ENV{NCCL_ROOT} $ENV{CONDA_PREFIX} ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/.. ${wheel})
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${places} PATH_SUFFIXES include)
find_library(NCCL_LIBRARY libnccl.so.2 HINTS ${NCCL_INCLUDE_DIR}/.. ${places} PATH_SUFFIXES lib lib64)
get_filename_component(NCCL_LIBRARY_DIR "${NCCL_LIBRARY}" DIRECTORY)

if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND NCCL_INCLUDE_DIR)
    set(RINGFIRE_HAS_NCCL ON CACHE INTERNAL "")
else()
    set(RINGFIRE_HAS_NCCL OFF CACHE INTERNAL "")
    message(WARNING "The CUDA toolkit or NCCL was not found, so ringfire-bench will not run on GPUs. "
        "Get the toolkit from developer.nvidia.com/cuda-downloads or conda-forge (cuda-nvcc, cuda-cudart-static), "
        "and NCCL from conda-forge (nccl) or with PyTorch. docs/benchmark.md has more.")
endif()
