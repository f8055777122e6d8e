#include "shim/modules.h"

#include "base/word_map.h"
#include "dotnet/element_type.h"
#include "dotnet/load.h"
#include "dotnet/metadata_types.h"
#include "iface/signature.h"
#include "shim/handle_set.h"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE_SIZE = 4096,
    MAX_ROOT_DISTANCE = 1 << 26, // from a name back to the start of its metadata
    MAX_TYPE_SIZE = 5,           // ELEMENT_VALUETYPE and a token
    VISIBILITY_MASK = 7,
    VISIBILITY_PUBLIC = 1,
    VISIBILITY_NESTED_PUBLIC = 2,
};

static struct {
    pthread_mutex_t lock;
    bool handle_structs_are_integers;
    ModuleList permanent;
    WordMap value_types; // from hash_type_name to a CorInfoType
    Buffer name;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Pages that hold a name but no image. A scan that reaches one has left any image.
static HandleSet heap_pages = {PTHREAD_MUTEX_INITIALIZER};

void modules_prepare(const Interface *interface)
{
    process.handle_structs_are_integers = interface->constant.handle_structs_are_integers;
}

static uint64_t hash_type_name(const char *assembly, Bytes name)
{
    return XXH3_64bits_withSeed(name.data, name.size, XXH3_64bits(assembly, strlen(assembly))) | 1;
}

static void add_value_type(const Metadata *metadata, TableId table, uint32_t row, uint8_t type)
{
    process.name.size = 0;
    metadata_append_type_name(metadata, table, row, &process.name);
    Bytes name = buffer_bytes(&process.name);
    *word_map_slot(&process.value_types,
                   hash_type_name(metadata_get_type_assembly(metadata, table, row), name)) = type;
    // A reference to a public type may name an assembly that forwards it.
    uint32_t visibility =
        table == TABLE_TYPE ? metadata_number(metadata, table, row, TYPE_FLAGS) & VISIBILITY_MASK : 0;
    if (visibility == VISIBILITY_PUBLIC || visibility == VISIBILITY_NESTED_PUBLIC) {
        *word_map_slot(&process.value_types, hash_type_name("", name)) = type;
    }
}

static bool is_handle_struct(const Metadata *metadata, uint32_t row)
{
    static const char *const names[] = {"RuntimeArgumentHandle", "RuntimeMethodHandleInternal",
                                        "RuntimeFieldHandleInternal"};
    for (size_t i = 0; process.handle_structs_are_integers && i < COUNT_OF(names); i++) {
        if (strcmp(metadata_string(metadata, TABLE_TYPE, row, TYPE_NAME), names[i]) == 0) {
            return strcmp(metadata_string(metadata, TABLE_TYPE, row, TYPE_NAMESPACE), "System") == 0;
        }
    }
    return false;
}

static void add_value_types(const Metadata *metadata)
{
    for (uint32_t row = 1; row <= metadata->tables[TABLE_TYPE].row_count; row++) {
        TypeKind kind = metadata_classify_type(metadata, row);
        if (kind == TYPE_KIND_ENUM) {
            add_value_type(metadata, TABLE_TYPE, row,
                           type_from_element(metadata_get_enum_element(metadata, row)));
        } else if (kind == TYPE_KIND_STRUCT) {
            add_value_type(metadata, TABLE_TYPE, row,
                           is_handle_struct(metadata, row) ? TYPE_NATIVE_INT : TYPE_VALUE_CLASS);
        }
    }
}

static bool heap_contains(Bytes heap, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)heap.data < heap.size;
}

// The newest module is the likeliest.
static const Metadata *search_list(const ModuleList *list, const void *pointer)
{
    for (size_t i = list ? list->count : 0; i-- > 0;) {
        const Metadata *metadata = list->items[i];
        if (heap_contains(metadata->strings, pointer) || heap_contains(metadata->blobs, pointer)) {
            return metadata;
        }
    }
    return NULL;
}

// Call it with the lock held.
static const Metadata *search_known_modules(const ModuleList *collectible, const void *pointer)
{
    const Metadata *metadata = search_list(&process.permanent, pointer);
    return metadata ? metadata : search_list(collectible, pointer);
}

// The kernel copies each page, because the memory below a dynamic module's name may be unmapped.
static bool scan_for_root(const char *type_name, Metadata *metadata, Arena *arena)
{
    uint32_t *words = arena_take(arena, PAGE_SIZE);
    uintptr_t name_address = (uintptr_t)type_name;
    pid_t self = getpid();
    uintptr_t name_page = name_address & ~(uintptr_t)(PAGE_SIZE - 1);
    for (uintptr_t page = name_page;
         name_page - page < MAX_ROOT_DISTANCE && !handle_set_has(&heap_pages, page); page -= PAGE_SIZE) {
        const struct iovec local = {.iov_base = words, .iov_len = PAGE_SIZE};
        const struct iovec remote = {.iov_base = (void *)page, .iov_len = PAGE_SIZE};
        if (process_vm_readv(self, &local, 1, &remote, 1, 0) != PAGE_SIZE) {
            break;
        }
        for (size_t i = 0; i < PAGE_SIZE / sizeof *words; i++) {
            uintptr_t root = page + i * sizeof *words;
            if (words[i] == METADATA_ROOT_MAGIC && root < name_address &&
                metadata_parse_mapped((const uint8_t *)root, type_name, metadata)) {
                return true;
            }
        }
    }
    handle_set_add(&heap_pages, name_page);
    return false;
}

const Metadata *modules_find(const char *type_name, ModuleList *collectible, Arena *arena)
{
    pthread_mutex_lock(&process.lock);
    const Metadata *found = search_known_modules(collectible, type_name);
    pthread_mutex_unlock(&process.lock);
    Metadata metadata;
    if (found || !scan_for_root(type_name, &metadata, arena)) {
        return found;
    }
    Metadata *copy = collectible ? arena_take(arena, sizeof *copy) : memory_zeroed(1, sizeof *copy);
    *copy = metadata;
    pthread_mutex_lock(&process.lock);
    add_value_types(copy);
    VECTOR_PUSH(collectible ? collectible : &process.permanent, copy);
    pthread_mutex_unlock(&process.lock);
    return copy;
}

uint8_t modules_find_value_type(const char *assembly, Bytes name)
{
    pthread_mutex_lock(&process.lock);
    uint8_t type = (uint8_t)word_map_get(&process.value_types, hash_type_name(assembly, name));
    if (!type) {
        type = (uint8_t)word_map_get(&process.value_types, hash_type_name("", name));
    }
    pthread_mutex_unlock(&process.lock);
    return type;
}

void modules_learn_argument_type(const uint8_t *argument, uint8_t type, const ModuleList *collectible)
{
    enum {
        TAG_BITS = 2,
        TAG_MASK = 3,
        TAG_OF_REFERENCE = 1,
    };
    pthread_mutex_lock(&process.lock);
    const Metadata *metadata = search_known_modules(collectible, argument);
    uint32_t token = 0;
    if (metadata && argument[0] == ELEMENT_VALUETYPE &&
        load_compressed(argument + 1, argument + MAX_TYPE_SIZE, &token) &&
        (token & TAG_MASK) == TAG_OF_REFERENCE) {
        add_value_type(metadata, TABLE_TYPE_REFERENCE, token >> TAG_BITS, type);
    }
    pthread_mutex_unlock(&process.lock);
}
