# Compiles several .cpp files of `target` as one translation unit, since most of a file's compile time goes into headers
# and templates that its neighbours use too. So the files of a layer must not share a local name.
#   folder   those of each folder, which keeps a rebuild short
#   layer    all of them, which is quickest for a tree that is built once
#   OFF      none, so that each file has its own compile command, which clangd needs
set(WARPGAUGE_UNITY folder CACHE STRING "The files to compile together: folder, layer or OFF")

function(compile_together target)
  if(NOT WARPGAUGE_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH group)
    if(WARPGAUGE_UNITY STREQUAL layer)
      set(group ${target})
    endif()
    string(MAKE_C_IDENTIFIER "${group}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
