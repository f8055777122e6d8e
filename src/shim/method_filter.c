#include "shim/method_filter.h"

#include "deck/method_pattern.h"
#include "deck/names.h"

#include <pthread.h>
#include <ucontext.h>

// Printing a name recurses into its type arguments, and the application's thread may have little stack. It
// calls nothing in the runtime, so it can run on a stack of its own.
enum {
    PRINTER_STACK_SIZE = 1 << 20
};

static struct {
    MethodPattern *pattern; // NULL if every method matches
    pthread_mutex_t lock;   // for the other fields
    Arena arena;
    WordMap committed_namings;
    WordMap pending_namings; // those of the compile being matched
    VECTOR(EntryList) pending_list;
    Context context;
    GString *name;
    uint64_t method;
    bool is_match;
    void *printer_stack;
    ucontext_t printer;
    ucontext_t caller;
} filter = {.lock = PTHREAD_MUTEX_INITIALIZER};

void method_filter_prepare(const Session *session, const char *pattern)
{
    if (pattern && *pattern) {
        filter.pattern = method_pattern_new(pattern);
        filter.context = (Context){.session = session, .shared_naming_index = &filter.committed_namings};
        filter.name = g_string_new(NULL);
        filter.printer_stack = memory_resize(NULL, PRINTER_STACK_SIZE, 1);
    }
}

static void match_name(void)
{
    name_method(g_string_truncate(filter.name, 0), &filter.context, filter.method, NULL);
    filter.is_match = method_pattern_matches(filter.pattern, filter.name->str,
                                             name_assembly(&filter.context, filter.method));
}

bool method_filter_matches(const Namer *namer, uint64_t method)
{
    if (!filter.pattern) {
        return true;
    }
    pthread_mutex_lock(&filter.lock);
    filter.pending_list.count = 0;
    for (size_t i = 0; i < namer->shared.count; i++) {
        VECTOR_PUSH(&filter.pending_list, namer->shared.items[i]);
    }
    for (size_t i = 0; i < namer->own.count; i++) {
        VECTOR_PUSH(&filter.pending_list, namer->own.items[i]);
    }
    context_set_own_namings(&filter.context, filter.pending_list.items, filter.pending_list.count,
                            &filter.pending_namings);
    filter.method = method;
    getcontext(&filter.printer);
    filter.printer.uc_stack = (stack_t){.ss_sp = filter.printer_stack, .ss_size = PRINTER_STACK_SIZE};
    filter.printer.uc_link = &filter.caller;
    makecontext(&filter.printer, match_name, 0);
    swapcontext(&filter.caller, &filter.printer);
    bool is_match = filter.is_match;
    pthread_mutex_unlock(&filter.lock);
    return is_match;
}

static const EntryList *copy_naming(EntryList naming)
{
    const Entry **entries = arena_take(&filter.arena, naming.count * sizeof *entries);
    for (size_t i = 0; i < naming.count; i++) {
        entries[i] = arena_copy(&filter.arena, naming.entries[i], naming.entries[i]->size);
    }
    return arena_copy(&filter.arena, &(EntryList){.entries = entries, .count = naming.count}, sizeof naming);
}

void method_filter_add_namings(const Namer *namer)
{
    if (!filter.pattern) {
        return;
    }
    pthread_mutex_lock(&filter.lock);
    for (size_t i = 0; i < namer->shared.count; i++) {
        EntryList naming = namer->shared.items[i];
        *word_map_slot(&filter.committed_namings, naming_handle(naming)) = (uintptr_t)copy_naming(naming);
    }
    pthread_mutex_unlock(&filter.lock);
}
