#include "deck/recorder_environment.h"

#include <stdio.h>
#include <string.h>

// The item is appended to the variable's value after a colon, or is the whole value if the variable is unset.
typedef struct {
    const char *name;
    const char *item;
    size_t item_length;
} Addition;

enum {
    MAX_ADDITIONS = 5
};

// How the loader is told of the library; a bit set.
enum {
    LOAD_BY_PATH = 1,
    LOAD_BY_SEARCH = 2,
};

char *recorder_make_search_path(const char *library_path)
{
    int length = (int)(strlen(library_path) - strlen("/" PRELOAD_LIBRARY));
    char *search_path;
    return asprintf(&search_path, "%.*s:%.*s/32", length, library_path, length, library_path) < 0
               ? NULL
               : search_path;
}

static Addition make_addition(const char *name, const char *item)
{
    return (Addition){.name = name, .item = item, .item_length = strlen(item)};
}

static size_t list_additions(const RecorderPaths *paths, unsigned load_methods,
                             Addition additions[MAX_ADDITIONS])
{
    size_t count = 0;
    additions[count++] = make_addition(SPOOL_DIRECTORY_VARIABLE, paths->spool_directory);
    // By default, AddressSanitizer ends a program in which another library is loaded before its own.
    additions[count++] = make_addition("ASAN_OPTIONS", "verify_asan_link_order=0");
    if (load_methods & LOAD_BY_PATH) {
        additions[count++] = make_addition("LD_PRELOAD", paths->library_path);
    }
    if (load_methods & LOAD_BY_SEARCH) {
        additions[count++] = make_addition("LD_PRELOAD", PRELOAD_LIBRARY);
        additions[count++] = make_addition("LD_LIBRARY_PATH", paths->search_path);
    }
    return count;
}

const char *environment_entry_get_value(const char *entry, const char *name)
{
    size_t name_length = strlen(name);
    return strncmp(entry, name, name_length) == 0 && entry[name_length] == '=' ? entry + name_length + 1
                                                                               : NULL;
}

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment[count]) {
        count++;
    }
    return count;
}

// Returns the index of the last entry that defines `name`, which is the one that the loader uses, or `count`.
static size_t find_entry(char *const *environment, size_t count, const char *name)
{
    for (size_t index = count; index-- > 0;) {
        if (environment_entry_get_value(environment[index], name)) {
            return index;
        }
    }
    return count;
}

static size_t get_array_size(size_t entry_count)
{
    return (entry_count + MAX_ADDITIONS + 1) * sizeof(char *);
}

size_t recorder_environment_get_size(char *const *environment, const RecorderPaths *paths)
{
    size_t count = count_entries(environment);
    size_t size = get_array_size(count);
    Addition additions[MAX_ADDITIONS];
    for (size_t i = list_additions(paths, LOAD_BY_PATH | LOAD_BY_SEARCH, additions); i-- > 0;) {
        size_t index = find_entry(environment, count, additions[i].name);
        size += strlen(index < count ? environment[index] : additions[i].name) + additions[i].item_length + 2;
    }
    return size;
}

char **recorder_environment_add(char *const *environment, const RecorderPaths *paths, bool is_32_bit,
                                void *memory)
{
    size_t count = count_entries(environment);
    char **result = memcpy(memory, (const void *)environment, count * sizeof *environment);
    char *strings = (char *)memory + get_array_size(count);
    Addition additions[MAX_ADDITIONS];
    // The loader splits LD_PRELOAD at spaces too, and LD_LIBRARY_PATH only at colons.
    unsigned load_method = is_32_bit || strchr(paths->library_path, ' ') ? LOAD_BY_SEARCH : LOAD_BY_PATH;
    for (size_t i = list_additions(paths, load_method, additions); i-- > 0;) {
        size_t index = find_entry(result, count, additions[i].name);
        bool is_set = index < count;
        char *end = stpcpy(strings, is_set ? result[index] : additions[i].name);
        *end++ = is_set ? ':' : '=';
        end = mempcpy(end, additions[i].item, additions[i].item_length);
        *end++ = 0;
        result[index] = strings;
        count += !is_set;
        strings = end;
    }
    result[count] = NULL;
    return result;
}

// Returns the last occurrence of the item in `value`, or NULL. A program that did not load the library may
// have added items after it.
static const char *find_item(const char *value, const Addition *addition)
{
    const char *found = NULL;
    for (const char *next = value; (next = memmem(next, strlen(next), addition->item, addition->item_length));
         next++) {
        char following = next[addition->item_length];
        if ((next == value || next[-1] == ':') && (following == 0 || following == ':')) {
            found = next;
        }
    }
    return found;
}

char **recorder_environment_remove(char *const *environment, const RecorderPaths *paths, void *memory)
{
    size_t count = count_entries(environment);
    char **result = memcpy(memory, (const void *)environment, (count + 1) * sizeof *environment);
    char *strings = (char *)memory + get_array_size(count);
    Addition additions[MAX_ADDITIONS];
    for (size_t i = list_additions(paths, LOAD_BY_PATH | LOAD_BY_SEARCH, additions); i-- > 0;) {
        size_t index = find_entry(result, count, additions[i].name);
        const char *value =
            index < count ? environment_entry_get_value(result[index], additions[i].name) : NULL;
        const char *item = value ? find_item(value, &additions[i]) : NULL;
        if (!item) {
            continue;
        }
        const char *rest = item + additions[i].item_length;
        if (item == value && *rest == 0) {
            memmove((void *)(result + index), (const void *)(result + index + 1),
                    (count - index) * sizeof *result);
            count--;
            continue;
        }
        // One colon goes with the item.
        if (item == value) {
            rest++;
        } else {
            item--;
        }
        char *end = stpcpy(mempcpy(strings, result[index], (size_t)(item - result[index])), rest);
        result[index] = strings;
        strings = end + 1;
    }
    return result;
}
