#include "os/address_space.h"

#include "base/hash.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    // They hold the time of the build or, where that is deterministic, a hash of the content.
    PE_HEADERS_SIZE = 512,
};

bool address_is_mapped(uint64_t address)
{
    unsigned char resident;
    uint64_t page = address & ~((uint64_t)getpagesize() - 1);
    return address > UINT32_MAX && mincore((void *)(uintptr_t)page, 1, &resident) == 0;
}

uint64_t assembly_file_stamp(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return 0;
    }
    uint8_t headers[PE_HEADERS_SIZE];
    ssize_t size = read(descriptor, headers, sizeof headers);
    uint64_t file_size = (uint64_t)lseek(descriptor, 0, SEEK_END);
    close(descriptor);
    return size > 0 ? XXH3_64bits_withSeed(headers, (size_t)size, file_size) : 0;
}

void address_space_list_assemblies(Buffer *list)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, maps) > 0) {
        line[strcspn(line, "\n")] = 0;
        const char *path = strchr(line, '/');
        const char *extension = strrchr(line, '.');
        if (path && extension && (strcmp(extension, ".dll") == 0 || strcmp(extension, ".exe") == 0) &&
            !(list->size > 0 && memmem(list->data, list->size, path, strlen(path) + 1))) {
            buffer_put_fixed64(list, assembly_file_stamp(path));
            buffer_put_text(list, path);
        }
    }
    free(line);
    fclose(maps);
}
