#include "os/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <unistd.h>

// `elf` is NULL where the file cannot be read, and libelf then finds nothing in it.
typedef struct {
    int descriptor;
    Elf *elf;
} ElfFile;

static ElfFile elf_file_open(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    return (ElfFile){descriptor, descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ, NULL)};
}

static void elf_file_close(ElfFile *file)
{
    elf_end(file->elf);
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, elf_file_close)

static char *find_in_notes(Elf_Data *notes)
{
    const unsigned char *bytes = notes->d_buf;
    GElf_Nhdr note;
    size_t name;
    size_t value;
    for (size_t next = 0; (next = gelf_getnote(notes, next, &note, &name, &value)) > 0;) {
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            GString *hex = g_string_new(NULL);
            for (size_t i = 0; i < note.n_descsz; i++) {
                g_string_append_printf(hex, "%02x", bytes[value + i]);
            }
            return g_string_free(hex, FALSE);
        }
    }
    return NULL;
}

char *elf_file_build_id(const char *path)
{
    g_auto(ElfFile) file = elf_file_open(path);
    char *id = NULL;
    GElf_Phdr segment;
    for (int i = 0; !id && gelf_getphdr(file.elf, i, &segment); i++) {
        if (segment.p_type == PT_NOTE) {
            Elf_Data *notes = elf_getdata_rawchunk(file.elf, (int64_t)segment.p_offset, segment.p_filesz,
                                                   segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
            id = notes ? find_in_notes(notes) : NULL;
        }
    }
    return id;
}

static bool table_defines(Elf *elf, Elf_Scn *section, const char *name)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM) {
        return false;
    }
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        if (symbol.st_shndx != SHN_UNDEF &&
            g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0) {
            return true;
        }
    }
    return false;
}

bool elf_file_exports(const char *path, const char *symbol)
{
    g_auto(ElfFile) file = elf_file_open(path);
    bool found = false;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(file.elf, section));) {
        found = table_defines(file.elf, section, symbol);
    }
    return found;
}
