#include "cli/context_options.h"

#include "cli/print.h"
#include "deck/check.h"

static char **number_lists;
static char **ids;
static char **patterns;
static char **tiers;
static char *shard;

const GOptionEntry context_options[] = {
    {"contexts", 'c', 0, G_OPTION_ARG_FILENAME_ARRAY, &number_lists,
     "Only these contexts: 1-5,9 or an .mcl file", "LIST"},
    {"id", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &ids, "Only the context whose id starts so", "ID"},
    {"method", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &patterns,
     "Only methods that match, as for JitDisasm: 'Class:Method*'", "PATTERN"},
    {"tier", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tiers, "Only this tier, such as Tier0, Tier1 or FullOpts",
     "NAME"},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Only the Kth of N parts of equal cost", "K/N"},
    {NULL},
};

static bool add_tier(Selection *selection, const char *name, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t tier = 0; tier < TIER_COUNT; tier++) {
        if (g_ascii_strcasecmp(name, tier_names[tier]) == 0) {
            selection->tiers |= 1U << tier;
            return true;
        }
        g_string_append_printf(known, "%s%s", tier ? ", " : "", tier_names[tier]);
    }
    return FAIL(error, "there is no tier '%s'; there are %s", name, known->str);
}

static bool parse_shard(Selection *selection, Error *error)
{
    enum {
        MAX_SHARDS = 1 << 20
    };
    g_auto(GStrv) halves = g_strsplit(shard, "/", 2);
    guint64 count;
    guint64 index;
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(halves[0], 10, 1, count, &index, NULL)) {
        return FAIL(error, "--shard takes K/N with K from 1 to N, not '%s'", shard);
    }
    selection->shard = (unsigned)index;
    selection->shard_count = (unsigned)count;
    return true;
}

bool chosen_parse(Chosen *chosen, Error *error)
{
    Selection *selection = &chosen->selection;
    selection->ids = ids;
    selection->patterns = patterns;
    if (number_lists && number_lists[1]) {
        return FAIL(error, "give -c once, with commas between the numbers");
    }
    if (number_lists && !(selection->numbers = chosen->numbers = number_set_parse(*number_lists, error))) {
        return false;
    }
    for (char **id = ids; id && *id; id++) {
        if (!**id || strlen(*id) >= CONTEXT_ID_TEXT_SIZE || (*id)[strspn(*id, "0123456789abcdefABCDEF")]) {
            return FAIL(error, "an id is up to %d hexadecimal digits, not '%s'", CONTEXT_ID_TEXT_SIZE - 1,
                        *id);
        }
    }
    for (char **name = tiers; name && *name; name++) {
        if (!add_tier(selection, *name, error)) {
            return false;
        }
    }
    return !shard || parse_shard(selection, error);
}

bool chosen_apply(Chosen *chosen, char *const *paths, Error *error)
{
    chosen->decks = deck_open_all(paths, error);
    chosen->contexts = chosen->decks ? selection_apply(&chosen->selection, chosen->decks, error) : NULL;
    if (!chosen->contexts || !deck_verify_selected(chosen->decks, chosen->contexts, error)) {
        return false;
    }
    if (chosen->contexts->len == 0 && selection_is_partial(&chosen->selection) &&
        !chosen->selection.shard_count) {
        return FAIL(error, "no context of %s%s matches; 'jitdeck list' shows what there is", paths[0],
                    paths[1] ? " or the other decks" : "");
    }
    for (guint i = 0; i < chosen->decks->len; i++) {
        if (!deck_is_complete(chosen->decks->pdata[i])) {
            print_note("%s is " DECK_INCOMPLETE, paths[i]);
        }
    }
    return true;
}

bool chosen_open(Chosen *chosen, char *const *paths, Error *error)
{
    return chosen_parse(chosen, error) && chosen_apply(chosen, paths, error);
}

void chosen_close(Chosen *chosen)
{
    g_clear_pointer(&chosen->contexts, g_array_unref);
    g_clear_pointer(&chosen->decks, g_ptr_array_unref);
    g_clear_pointer(&chosen->numbers, number_set_free);
}
