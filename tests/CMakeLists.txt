find_package(Catch2 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" unit/*.cpp fakes/*.cpp)
add_executable(unit_tests ${unit_sources})
compile_together(unit_tests)
target_include_directories(unit_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(unit_tests SYSTEM PRIVATE "${ZSTD_INCLUDE}")
target_compile_definitions(unit_tests PRIVATE "WARPGAUGE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
# Optimizing Catch2's macros takes far longer than running the tests unoptimized.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE Catch2::Catch2WithMain gate run)
# scripts/test --addresses names the build whose unit tests are to run.
add_test(NAME unit COMMAND sh -c [[exec "${WARPGAUGE_COLLECTOR_BUILD:-$0}/bin/unit_tests"]] "${PROJECT_BINARY_DIR}")
set_tests_properties(unit PROPERTIES TIMEOUT 900 COST 100)  # the longest under the sanitizers, so it starts first

# Never built: it gives scripts/lint the fuzz targets' compile commands. scripts/fuzz builds them with clang.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_sources PRIVATE gate teaching)
target_include_directories(fuzz_sources PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
if(WARPGAUGE_FUZZ)
  foreach(source IN LISTS fuzz_sources)
    cmake_path(GET source STEM name)
    add_executable(fuzz_${name} "${source}")
    target_include_directories(fuzz_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(fuzz_${name} PRIVATE gate teaching)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()

add_test(NAME layering COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/layering.py")

set(folders cli)
if(WARPGAUGE_HAS_CUDA)
  list(APPEND folders stand_in gpu bench)
endif()
foreach(folder IN LISTS folders)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
