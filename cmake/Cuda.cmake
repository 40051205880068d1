# Finds nvcc and the headers of CUDA and CUPTI. Nothing of NVIDIA's is linked into warpgauge, and CMake's own CUDA
# language is not used, because it rejects toolkits that are laid out as pip or conda packages.

set(WARPGAUGE_HAS_CUDA OFF)
set(WARPGAUGE_CUDA_ROOT "")
if(WARPGAUGE_CUDA)
  find_program(WARPGAUGE_NVCC nvcc HINTS "${CUDAToolkit_ROOT}/bin" "$ENV{CUDA_HOME}/bin" "$ENV{CUDA_PATH}/bin"
               PATHS /usr/local/cuda/bin /opt/cuda/bin)
endif()
if(WARPGAUGE_CUDA AND WARPGAUGE_NVCC)
  file(REAL_PATH "${WARPGAUGE_NVCC}" nvcc)
  cmake_path(GET nvcc PARENT_PATH root)
  cmake_path(GET root PARENT_PATH root)
  set(folders include extras/CUPTI/include targets/x86_64-linux/include targets/sbsa-linux/include)
  find_path(WARPGAUGE_CUDA_INCLUDE cuda.h HINTS "${root}" PATH_SUFFIXES ${folders})
  find_path(WARPGAUGE_CUPTI_INCLUDE cupti_range_profiler.h HINTS "${root}" PATH_SUFFIXES ${folders})
  find_path(WARPGAUGE_NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS "${root}" PATH_SUFFIXES ${folders})
  if(WARPGAUGE_CUDA_INCLUDE AND WARPGAUGE_CUPTI_INCLUDE )
    set(WARPGAUGE_HAS_CUDA ON)
    set(WARPGAUGE_CUDA_ROOT "${root}")
  endif()
endif()

if(NOT WARPGAUGE_HAS_CUDA)
  message(NOTICE "No CUDA toolkit with nvcc and CUPTI 12.6 Update 2 or later: this build will not measure. "
          "report, diff, check on captures, explain and recorded lessons still work.")
  return()
endif()

add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE "${WARPGAUGE_CUDA_INCLUDE}" "${WARPGAUGE_CUPTI_INCLUDE}")
if(WARPGAUGE_NVTX_INCLUDE)
  target_include_directories(cuda_headers SYSTEM INTERFACE "${WARPGAUGE_NVTX_INCLUDE}")
else()
  message(NOTICE "No NVTX headers: this build will not choose launches by NVTX range, and has no GPU tests.")
endif()

# nvcc flags for code that must run on every supported GPU: machine code for `archs` where nvcc knows them, and PTX
# of the first for the rest.
function(cuda_targets result)
  execute_process(COMMAND "${WARPGAUGE_NVCC}" --list-gpu-code OUTPUT_VARIABLE known)
  list(GET ARGN 0 oldest)
  set(flags "-gencode=arch=compute_${oldest},code=compute_${oldest}")
  foreach(arch IN LISTS ARGN)
    if(known MATCHES "sm_${arch}\n")
      list(APPEND flags "-gencode=arch=compute_${arch},code=sm_${arch}")
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# nvcc_build(OUTPUT file SOURCES ... [DEPENDS ...] [FLAGS ...])
function(nvcc_build)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" OUTPUT "SOURCES;DEPENDS;FLAGS")
  if(WARPGAUGE_WERROR)
    list(APPEND arg_FLAGS -Werror all-warnings)
  endif()
  add_custom_command(
    OUTPUT "${arg_OUTPUT}"
    COMMAND "${WARPGAUGE_NVCC}" -std=c++20 -O3 ${arg_SOURCES} ${arg_FLAGS} -o "${arg_OUTPUT}"
    DEPENDS ${arg_SOURCES} ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
endfunction()
