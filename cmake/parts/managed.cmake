# Jitdeck.Helper.dll, the C# helper. An SDK newer than 8 restores the .NET 8 reference assemblies once.
find_program(DOTNET dotnet HINTS ENV DOTNET_ROOT REQUIRED)
set(helper_project ${CMAKE_SOURCE_DIR}/managed/Jitdeck.Helper.csproj)
file(GLOB_RECURSE helper_sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/managed/*.cs)
add_custom_command(
  OUTPUT ${PARTS_DIR}/Jitdeck.Helper.dll
  BYPRODUCTS ${PARTS_DIR}/Jitdeck.Helper.runtimeconfig.json
  COMMAND ${DOTNET} build ${helper_project} --configuration Release --nologo --verbosity quiet
          --disable-build-servers --artifacts-path ${CMAKE_BINARY_DIR}/managed --output ${PARTS_DIR}
          -consoleLoggerParameters:NoSummary
  COMMAND ${CMAKE_COMMAND} -E touch ${PARTS_DIR}/Jitdeck.Helper.dll
  DEPENDS ${helper_project} ${helper_sources}
  COMMENT "Building the managed helper"
  VERBATIM)
add_custom_target(managed_helper ALL DEPENDS ${PARTS_DIR}/Jitdeck.Helper.dll)
