# Compiles the .cpp files of each folder of `target` as one translation unit, since most of a file's compile time goes
# into headers and templates that its neighbours use too. So the files of a folder must not share a local name.
# -DWARPGAUGE_UNITY=OFF gives each file its own compile command, which clangd needs.
option(WARPGAUGE_UNITY "Compile the files of a folder together" ON)

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPGAUGE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
