if(NOT WARPGAUGE_NVTX_INCLUDE)
  return()
endif()

find_path(WARPGAUGE_DRIVER_STUB_DIR libcuda.so HINTS "${WARPGAUGE_CUDA_ROOT}"
          PATH_SUFFIXES lib64/stubs lib/stubs targets/x86_64-linux/lib/stubs targets/sbsa-linux/lib/stubs)
if(NOT WARPGAUGE_DRIVER_STUB_DIR)
  message(NOTICE "The toolkit has no libcuda.so to link against: this build has no GPU tests.")
  return()
endif()

# The expected counts of the reference kernels hold for exactly these flags.
set(programs "${CMAKE_CURRENT_BINARY_DIR}/workloads")
nvcc_build(OUTPUT "${programs}" SOURCES "${PROJECT_SOURCE_DIR}/tests/reference/workloads.cu"
           FLAGS -lineinfo -arch=sm_90)
foreach(name addresses advice constant_table gemv harmless_flaws pipelines)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}" SOURCES "${PROJECT_SOURCE_DIR}/tests/reference/${name}.cu"
             DEPENDS "${PROJECT_SOURCE_DIR}/tests/reference/twins.cuh" FLAGS -lineinfo -arch=sm_90a)
  list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()

nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/liftable" SOURCES programs/liftable.cu
           FLAGS -lineinfo -arch=sm_90 "-L${WARPGAUGE_DRIVER_STUB_DIR}" -lcuda)
list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/liftable")

foreach(name replay coverage)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}" SOURCES "${PROJECT_SOURCE_DIR}/tests/reference/${name}.cu"
             FLAGS -lineinfo -arch=sm_90a -w -Wno-deprecated-declarations "-I${WARPGAUGE_NVTX_INCLUDE}"
                   "-L${WARPGAUGE_DRIVER_STUB_DIR}" -lcuda)
  list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()

cuda_targets(hopper_and_later 90)
foreach(name faults graphs launch_kinds managed_global memory_kinds own_cupti scale sequences)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}" SOURCES programs/${name}.cu DEPENDS programs/cells.cuh
             FLAGS ${hopper_and_later} "-I${WARPGAUGE_NVTX_INCLUDE}" "-L${WARPGAUGE_DRIVER_STUB_DIR}" -lcuda)
  list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
foreach(name defaults planted timed)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}" SOURCES programs/${name}.cu FLAGS -lineinfo ${hopper_and_later})
  list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
foreach(source programs/flaws.cu programs/remedies.cu "${PROJECT_SOURCE_DIR}/kernels/pipeline.cu")
  cmake_path(GET source STEM name)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}" SOURCES "${source}"
             FLAGS -lineinfo -Xcompiler -g ${hopper_and_later} "-I${WARPGAUGE_NVTX_INCLUDE}")
  list(APPEND programs "${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
add_custom_target(gpu_test_programs ALL DEPENDS ${programs})

add_test(NAME gpu COMMAND "${PROJECT_SOURCE_DIR}/scripts/test-gpu")
# Some of its tests compare times, which busy cores would upset.
set_tests_properties(gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 3600
                                    ENVIRONMENT "WARPGAUGE_BUILD=${PROJECT_BINARY_DIR}")
