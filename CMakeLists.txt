cmake_minimum_required(VERSION 3.22)
project(jitdeck VERSION 0.1.0 LANGUAGES C)

option(JITDECK_WERROR "Treat compiler warnings as errors" OFF)
option(JITDECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(JITDECK_FUZZ "Build the fuzz targets; needs clang and JITDECK_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# What the program loads at run time; os/parts.c finds it from the executable's own path.
set(PARTS_DIR ${CMAKE_BINARY_DIR}/lib/jitdeck)
set(GENERATED_DIR ${CMAKE_BINARY_DIR}/generated)

add_compile_definitions(_GNU_SOURCE JITDECK_VERSION="${PROJECT_VERSION}")
# The runtime throws C++ exceptions through our frames, and replay unwinds through them.
add_compile_options(-fexceptions -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wformat=2 -Wno-missing-field-initializers)
if(JITDECK_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  add_compile_definitions(JITDECK_UNFOLDED) # see src/base/inline.h
endif()
if(JITDECK_SANITIZE)
  add_compile_options(-O1 -g1) # builds faster, and reports still have line numbers
endif()
if(JITDECK_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(src ${GENERATED_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 jansson libelf libseccomp libzstd libxxhash zlib)

include(cmake/embed.cmake)
include(cmake/interfaces.cmake)
include(cmake/unroll.cmake)
include(cmake/program.cmake)

# Each file in cmake/parts/ builds one thing that the program loads or ships with.
file(GLOB part_files CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part_file IN LISTS part_files)
  include(${part_file})
endforeach()

include(cmake/install.cmake)
include(cmake/package.cmake)

enable_testing()
add_subdirectory(tests)
