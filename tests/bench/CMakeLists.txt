if(NOT WARPGAUGE_HAS_CUDA)
  return()
endif()

# Only scripts/bench and a test load this, and it is never installed, so it may link CUPTI.
find_library(WARPGAUGE_CUPTI_LIBRARY NAMES cupti libcupti.so.13 libcupti.so.12 HINTS "${WARPGAUGE_CUDA_ROOT}"
             PATH_SUFFIXES lib64 lib extras/CUPTI/lib64 targets/x86_64-linux/lib targets/sbsa-linux/lib REQUIRED)
add_library(bench_baseline MODULE baseline.cpp)
target_link_libraries(bench_baseline PRIVATE cuda_headers "${WARPGAUGE_CUPTI_LIBRARY}")
set_target_properties(bench_baseline PROPERTIES PREFIX "" OUTPUT_NAME baseline)

foreach(name clean long)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}" SOURCES ${name}.cu FLAGS -lineinfo -arch=sm_90)
endforeach()
add_custom_target(bench_programs ALL DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/clean" "${CMAKE_CURRENT_BINARY_DIR}/long")
