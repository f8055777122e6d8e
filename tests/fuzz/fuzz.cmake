# Each fuzz_NAME.c is a libFuzzer target. It starts from the files in seeds/fuzz_NAME/, where there are any.
file(GLOB fuzz_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/fuzz_*.c)
if(NOT JITDECK_FUZZ)
  # Compiled all the same, so that they keep up with the code.
  add_library(fuzzers OBJECT ${fuzz_files})
  target_link_libraries(fuzzers PRIVATE jitdeck_library)
  return()
endif()

if(NOT CMAKE_C_COMPILER_ID MATCHES Clang OR NOT JITDECK_SANITIZE)
  message(FATAL_ERROR "JITDECK_FUZZ needs -DCMAKE_C_COMPILER=clang and -DJITDECK_SANITIZE=ON")
endif()
set(JITDECK_FUZZ_SECONDS 60 CACHE STRING "How long each fuzz test runs")
target_compile_options(jitdeck_library PUBLIC -fsanitize=fuzzer-no-link)
add_custom_target(fuzzers)
foreach(fuzz_file IN LISTS fuzz_files)
  cmake_path(GET fuzz_file STEM name)
  add_executable(${name} ${fuzz_file})
  target_link_libraries(${name} PRIVATE jitdeck_library -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})

  set(corpus ${CMAKE_BINARY_DIR}/corpus/${name})
  file(MAKE_DIRECTORY ${corpus})
  file(GLOB seeds ${CMAKE_CURRENT_LIST_DIR}/seeds/${name})
  add_test(NAME fuzz/${name} COMMAND ${name} -max_total_time=${JITDECK_FUZZ_SECONDS} -timeout=20 -verbosity=0
                                     -artifact_prefix=${corpus}- ${corpus} ${seeds})
endforeach()
