# What the program shares with the libraries that go into other people's processes. It needs only libc, and is
# never built with sanitizers, whose run time would have to be loaded first.
file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/iface/*.c src/jit/*.c src/os/address_space.c src/os/library.c)
add_library(jitdeck_core STATIC ${core_sources})
add_dependencies(jitdeck_core unrolled_calls)
target_link_libraries(jitdeck_core PUBLIC ${CMAKE_DL_LIBS})

# The jitdeck executable, and the library that it shares with the unit tests.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/shim/|/src/unroll/|/src/cli/main\\.c$|_module\\.c$")
list(REMOVE_ITEM library_sources ${core_sources})
add_library(jitdeck_library STATIC ${library_sources})
add_dependencies(jitdeck_library unrolled_calls)
target_link_libraries(jitdeck_library PUBLIC PkgConfig::LIBRARIES m ${CMAKE_DL_LIBS})
if(JITDECK_SANITIZE)
  target_compile_options(jitdeck_library PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(jitdeck_library PUBLIC -fsanitize=address,undefined)
  target_sources(jitdeck_library PRIVATE ${core_sources})
else()
  target_link_libraries(jitdeck_library PUBLIC jitdeck_core)
endif()

add_executable(jitdeck src/cli/main.c)
target_link_libraries(jitdeck PRIVATE jitdeck_library)
set_target_properties(jitdeck PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# src/cli/verbs/NAME.c defines NAME_verb.
file(GLOB verb_files CONFIGURE_DEPENDS src/cli/verbs/*.c)
set(verb_list "")
foreach(verb_file IN LISTS verb_files)
  cmake_path(GET verb_file STEM verb)
  string(APPEND verb_list "VERB(${verb}_verb)\n")
endforeach()
file(CONFIGURE OUTPUT ${GENERATED_DIR}/verbs.inc CONTENT "${verb_list}")

# src/cli/compat/NAME_main.c defines NAME_main, which runs when jitdeck is called through compat/NAME.
file(GLOB compat_files CONFIGURE_DEPENDS src/cli/compat/*_main.c)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/compat)
set(compat_list "")
set(COMPAT_COMMANDS "")
foreach(compat_file IN LISTS compat_files)
  cmake_path(GET compat_file STEM function)
  string(REGEX REPLACE "_main$" "" command ${function})
  string(REPLACE "_" "-" command ${command})
  list(APPEND COMPAT_COMMANDS ${command})
  string(APPEND compat_list "COMPAT(\"${command}\", ${function})\n")
  file(CREATE_LINK ../bin/jitdeck ${CMAKE_BINARY_DIR}/compat/${command} SYMBOLIC)
endforeach()
file(CONFIGURE OUTPUT ${GENERATED_DIR}/compat.inc CONTENT "${compat_list}")
