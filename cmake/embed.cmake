# embed_file(PATH NAME) writes NAME.inc, the file's bytes and a final 0 as an array initialiser:
#   static const char text[] = {
#   #include "NAME.inc"
#   };
function(embed_file path name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  file(CONFIGURE OUTPUT ${GENERATED_DIR}/${name}.inc CONTENT "${bytes}0\n" @ONLY)
endfunction()
