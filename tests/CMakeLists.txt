# unit/test_*.c are cmocka programs; e2e/test_*.py drive the built commands against the real runtime.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  file(GLOB unit_files CONFIGURE_DEPENDS unit/test_*.c)
  foreach(unit_file IN LISTS unit_files)
    cmake_path(GET unit_file STEM name)
    add_executable(${name} ${unit_file})
    target_link_libraries(${name} PRIVATE jitdeck_library PkgConfig::CMOCKA)
    target_compile_definitions(${name} PRIVATE SAMPLES_FOLDER="${CMAKE_SOURCE_DIR}/../shared/samples")
    add_test(NAME unit/${name} COMMAND ${name})
  endforeach()
endif()

file(GLOB e2e_files CONFIGURE_DEPENDS e2e/test_*.py)
foreach(e2e_file IN LISTS e2e_files)
  cmake_path(GET e2e_file STEM name)
  add_test(NAME e2e/${name} COMMAND python3 -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e/${name} PROPERTIES ENVIRONMENT JITDECK_BUILD=${CMAKE_BINARY_DIR} TIMEOUT 900)
endforeach()
# The longest suites start first, so that no core is idle at the end of a first run.
set_tests_properties(e2e/test_workloads e2e/test_compare e2e/test_install e2e/test_diff e2e/test_versions
                     PROPERTIES COST 100)

# Each file in fixtures/ builds native helpers for the tests.
file(GLOB fixture_files CONFIGURE_DEPENDS fixtures/*.cmake)
foreach(fixture_file IN LISTS fixture_files)
  include(${fixture_file})
endforeach()

include(fuzz/fuzz.cmake)
