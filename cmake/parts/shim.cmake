# The two libraries that `collect` puts into other people's processes. Like jitdeck_core, they use nothing but libc,
# and are never built with sanitizers.
file(GLOB shim_sources CONFIGURE_DEPENDS src/shim/*.c)
add_library(jitdeck-shim MODULE ${shim_sources}
            src/deck/context.c src/deck/control.c src/deck/session.c src/deck/spool.c src/deck/squeeze.c
            src/deck/method_pattern.c src/deck/method_signature.c src/deck/names.c src/deck/type_blob_names.c
            src/dotnet/metadata.c src/dotnet/metadata_types.c)
target_link_libraries(jitdeck-shim PRIVATE jitdeck_core)
# See src/shim/glib_subset/glib.h.
target_include_directories(jitdeck-shim BEFORE PRIVATE src/shim/glib_subset)
target_compile_options(jitdeck-shim PRIVATE -ffunction-sections)
target_link_options(jitdeck-shim PRIVATE -Wl,--gc-sections)

file(GLOB preload_sources CONFIGURE_DEPENDS src/shim/preload/*.c)
add_library(jitdeck-preload MODULE ${preload_sources} src/deck/control.c src/deck/recorder_environment.c
            src/os/foreground.c src/os/program_class.c)
# dlopen and dlsym must end in a tail call in every kind of build.
target_compile_options(jitdeck-preload PRIVATE -O2 -foptimize-sibling-calls -fno-exceptions)

foreach(library IN ITEMS jitdeck-shim jitdeck-preload)
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS})
  # Lazy binding would save all vector registers, up to 11 kB, on the stack of an application's thread.
  target_link_options(${library} PRIVATE -Wl,--no-undefined -Wl,-z,now -Wl,-Bsymbolic-functions)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PARTS_DIR})
endforeach()

# See recorder_make_search_path. An empty library needs no 32-bit libc or headers.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(empty_preload ${PARTS_DIR}/32/libjitdeck-preload.so)
  add_custom_command(OUTPUT ${empty_preload}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${PARTS_DIR}/32
                     COMMAND ${CMAKE_C_COMPILER} -m32 -shared -nostdlib -s -x c /dev/null -o ${empty_preload})
  add_custom_target(jitdeck-preload-32 ALL DEPENDS ${empty_preload})
endif()

# Under upstream's names, the runtime loads the shim itself. The name chooses what it does.
file(MAKE_DIRECTORY ${PARTS_DIR})
foreach(mode IN ITEMS collector simple counter)
  file(CREATE_LINK libjitdeck-shim.so ${PARTS_DIR}/libsuperpmi-shim-${mode}.so SYMBOLIC)
endforeach()
