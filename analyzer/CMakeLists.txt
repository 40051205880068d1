# One library for each layer. tests/layering.py checks that each folder includes only what it may.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOLDER "EXCLUDE;USES")
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${name})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${arg_FOLDER}/*.cpp)
  foreach(pattern IN LISTS arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${pattern}")
  endforeach()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  compile_together(${name})
  if(name IN_LIST WARPGAUGE_UNSANITIZED_LAYERS)
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
  endif()
endfunction()

add_layer(base USES Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(base PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(base SYSTEM PRIVATE "${BOOST_REGEX_INCLUDE}")
target_compile_definitions(base PRIVATE "WARPGAUGE_CUDA_ROOT=\"${WARPGAUGE_CUDA_ROOT}\""
                                        "WARPGAUGE_VERSION=\"${PROJECT_VERSION}\"")

add_layer(capture USES base nlohmann_json::nlohmann_json "${ZSTD_STATIC_LIBRARY}")
target_include_directories(capture SYSTEM PRIVATE "${ZSTD_INCLUDE}")
embed_file(capture warpgauge_plan_of_version_1 "${CMAKE_CURRENT_SOURCE_DIR}/capture/plan_of_version_1.txt")
add_layer(capsule USES capture)
target_include_directories(capsule SYSTEM PRIVATE "${ZSTD_INCLUDE}")
add_layer(protocol USES capsule)
add_layer(sass USES capture)
add_layer(collect EXCLUDE "^collect/(cupti|inject)/" USES protocol)

add_layer(definitions USES base "${YAML_CPP_LIBRARY}")
target_include_directories(definitions SYSTEM PUBLIC "${YAML_CPP_INCLUDE}")
file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../metrics/*.yaml ../sections/*.yaml ../rules/*.yaml
     ../rules/program/*.yaml ../rules/remedies/*.yaml ../experiments/*.yaml)
file(GLOB page CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ../web/bundles/*.js ../web/bundles/*.css)
embed_bundle(definitions warpgauge_definitions ${definitions} ${page})

add_layer(analysis USES definitions protocol sass fmt::fmt-header-only)
add_layer(view USES analysis)
add_layer(gate USES view)
add_layer(teaching USES view)

if(WARPGAUGE_HAS_CUDA)
  add_layer(cupti FOLDER collect/cupti EXCLUDE _without_cuda USES collect sass)
  target_link_libraries(cupti PRIVATE cuda_headers)
  embed_file(cupti warpgauge_safety "${CMAKE_CURRENT_SOURCE_DIR}/collect/cupti/tracking/safety.txt")
  cuda_targets(every_gpu 75 80 90 100 120)
  foreach(name helper_kernels heap_probe)
    nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin" SOURCES collect/cupti/device/${name}.cu FLAGS -fatbin ${every_gpu})
    embed_file(cupti warpgauge_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
  endforeach()

  # It carries its own C++ library and exports only C functions, so it cannot clash with the program's libraries.
  add_library(warpgauge_inject MODULE collect/inject/entry.cpp collect/inject/signal_delay.cpp collect/inject/exit_delay.cpp
                                      collect/inject/no_static_destructors.cpp)
  target_link_libraries(warpgauge_inject PRIVATE cupti)
  target_link_options(warpgauge_inject PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,nodelete
                      "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/collect/inject/exports.map")
  set_target_properties(warpgauge_inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGAUGE_PRIVATE_DIR}")

  file(GLOB_RECURSE runner_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" runner/*.cpp)
  add_executable(warpgauge-runner ${runner_sources})
  compile_together(warpgauge-runner)
  # The hooks must be compiled with this flag, so PTX would not do.
  list(FILTER every_gpu EXCLUDE REGEX "code=compute")
  nvcc_build(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/address_hooks.fatbin" SOURCES runner/addresses/hooks.cu
             DEPENDS runner/addresses/tables.hpp FLAGS -I. -fatbin --compile-as-tools-patch ${every_gpu})
  embed_file(warpgauge-runner warpgauge_address_hooks "${CMAKE_CURRENT_BINARY_DIR}/address_hooks.fatbin")
  target_link_libraries(warpgauge-runner PRIVATE cupti cuda_headers)
  target_link_options(warpgauge-runner PRIVATE -static-libstdc++ -static-libgcc)
  set_target_properties(warpgauge-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGAUGE_PRIVATE_DIR}")
else()
  add_library(cupti STATIC collect/cupti/host/host_without_cuda.cpp collect/cupti/collector/collector_without_cuda.cpp)
  target_link_libraries(cupti PUBLIC collect)
endif()

add_layer(run USES analysis cupti)
add_layer(service USES gate teaching run)
add_layer(options USES service CLI11::CLI11)
add_layer(cli EXCLUDE /main USES options)
add_executable(warpgauge cli/main.cpp)
target_link_libraries(warpgauge PRIVATE cli)
if(WARPGAUGE_PYTHON)
  # A wheel runs where the C++ library is older.
  target_link_options(warpgauge PRIVATE -static-libstdc++ -static-libgcc)
endif()

# Like the injected library, it carries its own C++ library, and exports only its C functions.
add_library(warpgauge_library SHARED api/library.cpp api/static_yaml.cpp collect/inject/no_static_destructors.cpp)
target_include_directories(warpgauge_library PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(warpgauge_library PRIVATE options)
target_link_options(warpgauge_library PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,nodelete
                    "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")
set_target_properties(warpgauge_library PROPERTIES OUTPUT_NAME warpgauge LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
