# Makes a file's bytes a symbol of `target`, followed by a NUL: extern "C" const char SYMBOL[], SYMBOL_end[].
function(embed_file target symbol file)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cpp")
  file(GENERATE OUTPUT "${source}" CONTENT "asm(R\"(
  .pushsection .rodata
  .balign 16
  .global ${symbol}, ${symbol}_end
  .hidden ${symbol}, ${symbol}_end
${symbol}: .incbin \"${file}\"
${symbol}_end: .byte 0
  .popsection
)\");
")
  # A compiler cache cannot see through .incbin, so the file's hash goes into the source that is compiled.
  set(stamped "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}_stamped.cpp")
  add_custom_command(
    OUTPUT "${stamped}"
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DFILE=${file}" "-DOUTPUT=${stamped}" -P
            "${PROJECT_SOURCE_DIR}/cmake/StampEmbedded.cmake"
    DEPENDS "${file}" "${source}"
    VERBATIM)
  target_sources(${target} PRIVATE "${stamped}")
endfunction()

# Embeds text files as one bundle: for each, its path below the source folder, a NUL, its text and a NUL.
function(embed_bundle target symbol)
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.bundle")
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT "${bundle}"
    COMMAND sh "${PROJECT_SOURCE_DIR}/cmake/bundle.sh" "${bundle}" ${ARGN}
    DEPENDS ${paths}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    VERBATIM)
  embed_file(${target} ${symbol} "${bundle}")
endfunction()
