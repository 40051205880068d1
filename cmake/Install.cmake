# Everything is found relative to bin/warpgauge, so an installation can be moved.

set(private "${PROJECT_BINARY_DIR}/${WARPGAUGE_PRIVATE_DIR}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/lessons" "${private}/lessons" SYMBOLIC)

add_custom_command(
  OUTPUT warpgauge.1
  COMMAND sh "${PROJECT_SOURCE_DIR}/packaging/make_man_page.sh" "$<TARGET_FILE:warpgauge>" "${PROJECT_VERSION}" warpgauge.1
  DEPENDS warpgauge packaging/make_man_page.sh
  VERBATIM)
add_custom_target(man_page ALL DEPENDS warpgauge.1)

install(TARGETS warpgauge DESTINATION bin)
install(TARGETS warpgauge_library DESTINATION lib)
install(FILES include/warpgauge.h include/warpgauge.hpp DESTINATION include)
install(DIRECTORY lessons DESTINATION ${WARPGAUGE_PRIVATE_DIR})
if(WARPGAUGE_HAS_CUDA)
  install(TARGETS warpgauge_inject warpgauge-runner DESTINATION ${WARPGAUGE_PRIVATE_DIR})
  install(PROGRAMS "${private}/warpgauge-kernels" "${private}/warpgauge-lessons" DESTINATION ${WARPGAUGE_PRIVATE_DIR})
endif()
install(FILES cmake/WarpgaugeConfig.cmake DESTINATION lib/cmake/Warpgauge)
install(FILES "${PROJECT_BINARY_DIR}/warpgauge.1" DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME warpgauge)
install(FILES packaging/completion.zsh DESTINATION share/zsh/site-functions RENAME _warpgauge)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/warpgauge)
install(DIRECTORY docs DESTINATION share/doc/warpgauge)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The warpgauge authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
