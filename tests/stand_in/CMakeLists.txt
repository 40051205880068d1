file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stand_in SHARED ${sources})
target_link_libraries(stand_in PRIVATE cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
                                          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver")
add_custom_command(TARGET stand_in POST_BUILD WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver"
                   COMMAND "${CMAKE_COMMAND}" -E create_symlink libcuda.so.1 libnvidia-ml.so.1)

nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/kernels.cubin" SOURCES programs/kernels.cu FLAGS -cubin -lineinfo -arch=sm_90)
add_library(stand_in_kernels STATIC)
embed_file(stand_in_kernels stand_in_kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels.cubin")

# They have no search path of their own, so LD_LIBRARY_PATH decides between the stand-in and the real driver.
foreach(name block_around_plugin blocks generated generated_late racing_blocks scenarios sessions)
  string(REPLACE _late "" source ${name})
  add_executable(${name} programs/${source}.cpp)
  target_link_libraries(${name} PRIVATE stand_in stand_in_kernels cuda_headers Threads::Threads)
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
foreach(name library plugin slow_plugin)
  add_library(${name} MODULE programs/${name}.cpp)
  target_link_libraries(${name} PRIVATE stand_in stand_in_kernels cuda_headers)
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
target_link_libraries(scenarios PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(sessions PRIVATE cupti)
target_link_libraries(blocks PRIVATE warpgauge_library)
target_link_libraries(generated_late PRIVATE warpgauge_library)
target_compile_definitions(generated_late PRIVATE IN_A_LATE_BLOCK)
target_link_libraries(racing_blocks PRIVATE warpgauge_library)
target_link_libraries(block_around_plugin PRIVATE warpgauge_library ${CMAKE_DL_LIBS})
add_custom_target(collector_on_stand_in DEPENDS block_around_plugin blocks generated generated_late library plugin racing_blocks
                                                scenarios sessions slow_plugin warpgauge_inject warpgauge-runner)
