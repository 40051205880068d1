# One library a folder. tests/layering.py checks that each includes only what docs/architecture.md allows.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(/main|_without_cuda)\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(base Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(base PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(base SYSTEM PRIVATE "${BOOST_REGEX_INCLUDE}")
set_source_files_properties(base/toolkit.cpp PROPERTIES COMPILE_DEFINITIONS "WARPGAUGE_CUDA_ROOT=\"${WARPGAUGE_CUDA_ROOT}\"")

add_layer(capture base nlohmann_json::nlohmann_json "${ZSTD_STATIC_LIBRARY}")
target_include_directories(capture SYSTEM PRIVATE "${ZSTD_INCLUDE}")
add_layer(sass capture)
add_layer(replay capture)
add_layer(origins capture)
add_layer(launcher capture sass)
add_layer(expr base)
add_layer(catalog expr "${YAML_CPP_LIBRARY}")
target_include_directories(catalog SYSTEM PRIVATE "${YAML_CPP_INCLUDE}")
file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../metrics/*.yaml ../sections/*.yaml ../rules/*.yaml
     ../rules/program/*.yaml)
file(GLOB page CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../web/*.js ../web/*.css ../web/handout/* ../web/timeline/*)
embed_bundle(catalog warpgauge_definitions ${definitions} ${page})

add_layer(analysis catalog sass fmt::fmt-header-only)
target_include_directories(analysis SYSTEM PRIVATE "${YAML_CPP_INCLUDE}")
add_layer(render analysis)

if(WARPGAUGE_HAS_CUDA)
  add_layer(cupti replay origins sass)
  target_link_libraries(cupti PRIVATE cuda_headers)
  embed_file(cupti warpgauge_safety "${CMAKE_CURRENT_SOURCE_DIR}/cupti/tracking/safety.txt")
  cuda_targets(every_gpu 75 80 90 100 120)
  foreach(name helper_kernels heap_probe)
    nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin" SOURCES cupti/device/${name}.cu FLAGS -fatbin ${every_gpu})
    embed_file(cupti warpgauge_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
  endforeach()

  # It carries its own C++ library and exports two symbols, so it cannot clash with the program's libraries.
  add_library(warpgauge_inject MODULE inject/entry.cpp inject/signal_delay.cpp)
  target_link_libraries(warpgauge_inject PRIVATE cupti)
  target_link_options(warpgauge_inject PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,nodelete
                      "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map")
  set_target_properties(warpgauge_inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGAUGE_PRIVATE_DIR}")
else()
  add_library(cupti STATIC cupti/host/host_without_cuda.cpp cupti/collector/collector_without_cuda.cpp)
  target_link_libraries(cupti PUBLIC replay)
endif()

add_layer(measure analysis launcher replay cupti)
target_compile_definitions(measure PUBLIC "WARPGAUGE_VERSION=\"${PROJECT_VERSION}\"")
add_layer(cli render measure CLI11::CLI11)
add_executable(warpgauge cli/main.cpp)
target_link_libraries(warpgauge PRIVATE cli)
if(WARPGAUGE_PYTHON)
  # A wheel runs where the C++ library is older.
  target_link_options(warpgauge PRIVATE -static-libstdc++ -static-libgcc)
endif()

# Like the injected library, it carries its own C++ library, and exports only its C functions.
add_library(warpgauge_library SHARED api/block.cpp api/library.cpp api/static_yaml.cpp)
target_include_directories(warpgauge_library PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(warpgauge_library PRIVATE cli)
target_link_options(warpgauge_library PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,nodelete
                    "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")
set_target_properties(warpgauge_library PROPERTIES OUTPUT_NAME warpgauge LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
