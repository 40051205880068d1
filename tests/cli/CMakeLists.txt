# It plays a program and its collector from a recording, so that the launcher is tested on real data.
if(WARPGAUGE_HAS_CUDA)
  add_executable(fake_program fake_program.cpp)
  target_link_libraries(fake_program PRIVATE collect)
  set_target_properties(fake_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endif()

add_executable(edit_cubin edit_cubin.cpp)
target_link_libraries(edit_cubin PRIVATE sass)
set_target_properties(edit_cubin PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM module)
  string(REPLACE test_ cli. name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest ${module} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 600 ENVIRONMENT
    "WARPGAUGE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;WARPGAUGE_SANITIZED=${WARPGAUGE_SANITIZE}")
endforeach()
