#include "os/program_class.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The kernel's limits.
enum {
    HEADER_SIZE = 256,
    MAX_INTERPRETER_DEPTH = 5,
};

bool program_is_32_bit(const char *path)
{
    char header[HEADER_SIZE + 1];
    for (int depth = 0; depth <= MAX_INTERPRETER_DEPTH; depth++) {
        int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (descriptor < 0) {
            return false;
        }
        ssize_t size = pread(descriptor, header, HEADER_SIZE, 0);
        close(descriptor);
        if (size <= EI_CLASS) {
            return false;
        }
        if (memcmp(header, "#!", 2) != 0) {
            return memcmp(header, ELFMAG, SELFMAG) == 0 && header[EI_CLASS] == ELFCLASS32;
        }
        header[size] = 0;
        char *interpreter = header + 2 + strspn(header + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = 0;
        path = interpreter;
    }
    return false;
}
