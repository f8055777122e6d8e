# The man pages, which jitdeck writes from its own verb tables.
embed_file(${PROJECT_SOURCE_DIR}/src/cli/man/start.roff man_start)
embed_file(${PROJECT_SOURCE_DIR}/src/cli/man/end.roff man_end)
set(MAN_DIR ${CMAKE_BINARY_DIR}/share/man/man1)
add_custom_command(
  OUTPUT ${MAN_DIR}/jitdeck.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${MAN_DIR}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${MAN_DIR}
  COMMAND jitdeck man-pages ${MAN_DIR}
  DEPENDS jitdeck
  COMMENT "Writing the man pages"
  VERBATIM)
add_custom_target(man_pages ALL DEPENDS ${MAN_DIR}/jitdeck.1)
