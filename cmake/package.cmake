# `make package`: a .deb, and a tarball that runs from wherever it is unpacked.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME jitdeck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The jitdeck authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "record, replay and diff for the .NET JIT")
set(CPACK_PACKAGE_DESCRIPTION
    "Records what the .NET JIT asks the runtime while it compiles, plays that back
into any JIT with the same interface, and reports how the code differs.
Also records, inspects and plays Multicore JIT start-up profiles.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The JITs that jitdeck loads need the C++ library.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libstdc++6)
# Debian has no .NET package, and a .NET that dpkg does not know of serves as well.
file(READ ${PROJECT_SOURCE_DIR}/global.json global_json)
string(JSON sdk_version GET "${global_json}" sdk version)
string(REGEX MATCH "^[0-9]+\\.[0-9]+" sdk_channel ${sdk_version})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dotnet-sdk-${sdk_channel}, valgrind")
include(CPack)
