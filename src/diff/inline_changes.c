#include "diff/inline_changes.h"

static bool is_inlined(const GNode *node)
{
    return node && ((const InlineSite *)node->data)->outcome == INLINE_DONE;
}

static const char *callee_of(const GNode *node)
{
    return inline_callee_name(node->data);
}

typedef struct {
    const char *caller;
    char *lines;
    bool is_flip; // both sides have the call
    size_t times;
} Change;

typedef struct {
    GHashTable *by_text; // from a caller's name and the lines to their Change
    GPtrArray *list;
} Changes;

static void add_line(GString *text, char sign, const GNode *node)
{
    const InlineSite *site = node ? node->data : NULL;
    if (site) {
        g_string_append_printf(text, "%s%c  %s: %s (%s)", text->len ? "\n" : "", sign, callee_of(node),
                               inline_outcome_name(site->outcome), site->reason);
    }
}

static void add_change(Changes *changes, const GNode *caller, const GNode *base, const GNode *diff)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    add_line(lines, '-', base);
    add_line(lines, '+', diff);
    char *key = g_strconcat(callee_of(caller), "\n", lines->str, NULL);
    Change *change = g_hash_table_lookup(changes->by_text, key);
    if (change) {
        g_free(key);
    } else {
        change = g_new(Change, 1);
        *change = (Change){callee_of(caller), key + strlen(callee_of(caller)) + 1, base && diff};
        g_hash_table_insert(changes->by_text, key, change);
        g_ptr_array_add(changes->list, change);
    }
    change->times++;
}

// The calls to one callee, by whether they were inlined.
typedef struct {
    GQueue calls[2];
} Calls;

static void calls_free(void *pointer)
{
    Calls *calls = pointer;
    g_queue_clear(&calls->calls[false]);
    g_queue_clear(&calls->calls[true]);
    g_free(calls);
}

static const GNode *take_call(GHashTable *by_callee, const GNode *like, bool inlined)
{
    Calls *calls = g_hash_table_lookup(by_callee, callee_of(like));
    return calls ? g_queue_pop_head(&calls->calls[inlined]) : NULL;
}

// What follows from a change, below it, is left out.
static void add_changes(Changes *changes, const GNode *base, const GNode *diff)
{
    g_autoptr(GHashTable) by_callee = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, calls_free);
    for (GNode *call = base->children; call; call = call->next) {
        Calls *calls = g_hash_table_lookup(by_callee, callee_of(call));
        if (!calls) {
            calls = g_new0(Calls, 1);
            g_hash_table_insert(by_callee, (void *)callee_of(call), calls);
        }
        g_queue_push_tail(&calls->calls[is_inlined(call)], call);
    }
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
    for (GNode *call = diff->children; call; call = call->next) {
        const GNode *same = take_call(by_callee, call, is_inlined(call));
        if (same) {
            add_changes(changes, same, call);
        } else {
            g_ptr_array_add(unmatched, call);
        }
    }
    for (guint i = 0; i < unmatched->len; i++) {
        const GNode *call = unmatched->pdata[i];
        const GNode *before = take_call(by_callee, call, !is_inlined(call));
        if (before || is_inlined(call)) {
            add_change(changes, diff, before, call);
        }
    }
    for (const GNode *call = base->children; call; call = call->next) {
        const GNode *gone = is_inlined(call) ? take_call(by_callee, call, true) : NULL;
        if (gone) {
            add_change(changes, diff, gone, NULL);
        }
    }
}

// A call whose fate changed says more than one that came or went.
static int flips_first(const void *left, const void *right)
{
    const Change *one = *(const Change *const *)left;
    const Change *other = *(const Change *const *)right;
    int order = other->is_flip - one->is_flip;
    order = order ? order : strcmp(one->caller, other->caller);
    return order ? order : *other->lines - *one->lines;
}

char *inline_changes(const GNode *base, const GNode *diff)
{
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    add_changes(&(Changes){by_text, list}, base, diff);
    g_ptr_array_sort(list, flips_first);
    GString *text = g_string_new(NULL);
    const char *caller = callee_of(diff);
    for (guint i = 0; i < list->len; i++) {
        const Change *change = list->pdata[i];
        if (strcmp(caller, change->caller) != 0) {
            caller = change->caller;
            g_string_append_printf(text, " in %s\n",
                                   strcmp(caller, callee_of(diff)) == 0 ? "the method itself" : caller);
        }
        g_string_append(text, change->lines);
        if (change->times > 1) {
            g_string_append_printf(text, " x%zu", change->times);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}
