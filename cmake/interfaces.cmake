# interfaces.inc: built_in_descriptions, the text of each file in interfaces/.
file(GLOB description_files CONFIGURE_DEPENDS interfaces/*.jitee)
set(definitions "")
set(names "")
foreach(description_file IN LISTS description_files)
  cmake_path(GET description_file STEM name)
  string(MAKE_C_IDENTIFIER "description_${name}" name)
  embed_file(${description_file} ${name})
  string(APPEND definitions "static const char ${name}[] = {\n#include \"${name}.inc\"\n};\n")
  string(APPEND names "${name}, ")
endforeach()
file(CONFIGURE OUTPUT ${GENERATED_DIR}/interfaces.inc
     CONTENT "${definitions}static const char *const built_in_descriptions[] = {${names}};\n")
