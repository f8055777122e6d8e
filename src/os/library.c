#include "os/library.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void *library_open(const char *path, Error *error)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        error_set(error, STATUS_NO_JIT, "cannot load %s", dlerror());
    }
    return library;
}

void *library_open_copy(const char *path, Error *error)
{
    int original = open(path, O_RDONLY | O_CLOEXEC);
    int copy = original < 0 ? -1 : memfd_create("jit", MFD_CLOEXEC);
    ssize_t copied = copy < 0 ? -1 : 1;
    while (copied > 0) {
        copied = sendfile(copy, original, NULL, INT32_MAX);
    }
    if (copied < 0) {
        error_set(error, STATUS_NO_JIT, "cannot copy %s: %s", path, strerror(errno));
    }
    if (original >= 0) {
        close(original);
    }
    // The loader identifies a library by its path, and the descriptor's number will be reused. So each copy's
    // path has one more slash than the previous one's.
    static atomic_size_t copy_count;
    Buffer copy_path = {0};
    buffer_put(&copy_path, "/proc/self/fd/", strlen("/proc/self/fd/"));
    for (size_t left = ++copy_count; left > 0; left--) {
        buffer_put(&copy_path, "/", 1);
    }
    char descriptor_name[16];
    snprintf(descriptor_name, sizeof descriptor_name, "%d", copy);
    buffer_put_text(&copy_path, descriptor_name);
    void *library = copied < 0 ? NULL : library_open((const char *)copy_path.data, error);
    buffer_free(&copy_path);
    if (copy >= 0) {
        close(copy);
    }
    return library;
}

void *library_symbol(void *library, const char *name)
{
    return dlsym(library ? library : RTLD_DEFAULT, name);
}

static int has_file_name(struct dl_phdr_info *loaded, size_t size, void *file_name)
{
    (void)size;
    return strcmp(basename(loaded->dlpi_name), file_name) == 0;
}

// The first object is the program, and the search ends with it.
static int search_program(struct dl_phdr_info *loaded, size_t size, void *state)
{
    (void)size;
    const Bytes *wanted = state;
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < loaded->dlpi_phdr + loaded->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((void *)(loaded->dlpi_addr + segment->p_vaddr), segment->p_filesz, wanted->data,
                   wanted->size)) {
            return 1;
        }
    }
    return -1;
}

bool library_program_holds(const void *bytes, size_t size)
{
    return dl_iterate_phdr(search_program, &(Bytes){bytes, size}) > 0;
}

bool library_is_loaded(const char *file_name)
{
    return dl_iterate_phdr(has_file_name, (void *)file_name) != 0;
}

typedef struct {
    const struct link_map *wanted;
    char *text;
} BuildIdSearch;

static int read_build_id(struct dl_phdr_info *loaded, size_t size, void *state)
{
    (void)size;
    const BuildIdSearch *search = state;
    for (size_t i = 0; loaded->dlpi_addr == search->wanted->l_addr && i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        const uint8_t *notes = (const uint8_t *)(loaded->dlpi_addr + segment->p_vaddr);
        for (size_t at = 0; segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
            size_t content = at + sizeof *note + align_up(note->n_namesz, 4);
            for (size_t j = 0;
                 note->n_type == NT_GNU_BUILD_ID && j < note->n_descsz && j < BUILD_ID_TEXT_SIZE / 2; j++) {
                snprintf(search->text + 2 * j, 3, "%02x", notes[content + j]);
            }
            at = content + align_up(note->n_descsz, 4);
        }
    }
    return 0;
}

void library_build_id(void *library, char text[BUILD_ID_TEXT_SIZE])
{
    BuildIdSearch search = {.text = text};
    *text = 0;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&search.wanted) == 0) {
        dl_iterate_phdr(read_build_id, &search);
    }
}

bool library_hash(const char *path, uint64_t *hash, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    void *content = MAP_FAILED;
    if (descriptor >= 0 && fstat(descriptor, &file) == 0) {
        content = mmap(NULL, (size_t)file.st_size + 1, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    }
    if (content == MAP_FAILED) {
        error_set(error, STATUS_NO_JIT, "cannot read %s: %s", path, strerror(errno));
    } else {
        *hash = XXH3_64bits(content, (size_t)file.st_size);
        munmap(content, (size_t)file.st_size + 1);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return content != MAP_FAILED;
}
