# What is installed, and where. The layout under the prefix is fixed: os/parts.c relies on it.

# Everything built by default so far, which leaves out the tests' programs.
get_directory_property(targets BUILDSYSTEM_TARGETS)
add_custom_target(product)
foreach(target IN LISTS targets)
  get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
  if(NOT excluded)
    add_dependencies(product ${target})
  endif()
endforeach()

install(TARGETS jitdeck DESTINATION bin)
install(DIRECTORY ${PARTS_DIR}/ DESTINATION lib/jitdeck USE_SOURCE_PERMISSIONS)
# The parts keep their modes, which follow the umask of whoever built them.
install(CODE [[
  execute_process(COMMAND chmod -R u=rwX,go=rX "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/jitdeck"
                  COMMAND_ERROR_IS_FATAL ANY)]])

# Upstream's command names stay out of bin/, where Mono has an mcs of its own.
set(links_dir ${GENERATED_DIR}/installed/compat)
file(MAKE_DIRECTORY ${links_dir})
foreach(command IN LISTS COMPAT_COMMANDS)
  file(CREATE_LINK ../../../bin/jitdeck ${links_dir}/${command} SYMBOLIC)
  install(FILES ${links_dir}/${command} DESTINATION lib/jitdeck/compat)
endforeach()

install(DIRECTORY ${MAN_DIR} DESTINATION share/man)
install(DIRECTORY docs DESTINATION share/doc/jitdeck)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/jitdeck OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/jitdeck RENAME copyright)

install(FILES src/cli/shells/bash.sh DESTINATION share/bash-completion/completions RENAME jitdeck)
# Debian's zsh does not look in /usr/share/zsh/site-functions. The prefix is known only when installing.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr$" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()]])
install(FILES src/cli/shells/zsh.zsh DESTINATION "share/zsh/\${zsh_folder}" RENAME _jitdeck)
