# scripts/record builds these programs when it records them. Here they are only checked for errors.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" main.cu fitting/*.cu held_out/*.cu)
foreach(source IN LISTS sources)
  string(MAKE_C_IDENTIFIER "${source}" name)
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx" SOURCES ${source} DEPENDS job.cuh fitting/register_tile.cuh
             FLAGS -ptx -fdevice-syntax-only -arch=sm_90)
  list(APPEND checked "${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx")
endforeach()
add_custom_target(warpgauge_jobs ALL DEPENDS ${checked})
