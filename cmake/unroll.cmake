# unrolled_calls.inc, which src/iface/unrolled.h describes. Whatever includes it depends on unrolled_calls.
file(GLOB unroll_sources CONFIGURE_DEPENDS src/unroll/*.c src/base/*.c src/iface/*.c)
list(FILTER unroll_sources EXCLUDE REGEX "/adopt\\.c$")
add_executable(unroll ${unroll_sources} src/os/address_space.c)
add_custom_command(OUTPUT ${GENERATED_DIR}/unrolled_calls.inc DEPENDS unroll
                   COMMAND unroll ${GENERATED_DIR}/unrolled_calls.inc)
add_custom_target(unrolled_calls DEPENDS ${GENERATED_DIR}/unrolled_calls.inc)
