#include "cli/context_options.h"
#include "cli/deck_output.h"
#include "cli/print.h"
#include "cli/verb.h"
#include "deck/inspect/census.h"
#include "os/json_text.h"
#include "os/terminal.h"

static const struct {
    const char *key;
    const char *heading;
    const char *count_key;
    const char *bytes_key; // NULL where the table has no sizes
} tables[CENSUS_TABLE_COUNT] = {
    [CENSUS_TIERS] = {"tiers", "Tier", "contexts", "code_bytes"},
    [CENSUS_FLAGS] = {"flags", "JIT flag", "contexts"},
    [CENSUS_PROFILES] = {"profiles", "Profile data", "contexts"},
    [CENSUS_CALLS] = {"calls", "Call", "count", "bytes"},
};

static json_t *recorder_json(const Session *session)
{
    json_t *settings = json_array();
    for (Settings setting = session->settings; *setting; setting++) {
        json_array_append_new(settings, json_text(*setting));
    }
    json_t *variants = json_array();
    for (size_t i = 0; i < session->variant_count; i++) {
        json_array_append_new(variants, json_text(session->variants[i].label));
    }
    return json_pack("{s:o, s:s, s:o, s:o, s:s, s:b, s:o, s:o, s:[]}", "runtime",
                     json_text(session->interface->name), "guid", session->interface->guid, "jit",
                     json_text(session->jit_path), "build_id", json_text(session->jit_build_id),
                     "architecture", machine_name(session->machine), "ahead_of_time", session->ahead_of_time,
                     "settings", settings, "variants", variants, "process_list");
}

static void add_to(json_t *object, const char *key, json_int_t more)
{
    json_object_set_new(object, key, json_integer(json_integer_at(object, key) + more));
}

static void add_process(json_t *recorder, const Session *session, uint32_t context_count)
{
    if (session->process_id == 0) {
        return;
    }
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_utc((gint64)(session->start_unix_microseconds / G_USEC_PER_SEC));
    g_autofree char *start_time = start ? g_date_time_format_iso8601(start) : NULL;
    json_array_append_new(json_object_get(recorder, "process_list"),
                          json_pack("{s:I, s:o, s:s?, s:I}", "pid", (json_int_t)session->process_id,
                                    "program", json_text(session->program_name), "start_time", start_time,
                                    "contexts", (json_int_t)context_count));
}

// One for each JIT under each list of settings, however many processes ran so.
static json_t *recorders_json(const Chosen *chosen)
{
    const Deck *deck = chosen->decks->pdata[0];
    g_autofree uint32_t *counts = g_new0(uint32_t, deck->sessions.count + 1);
    for (guint i = 0; i < chosen->contexts->len; i++) {
        counts[deck_segment_of(deck, chosen_context(chosen, i).number)->session]++;
    }
    json_t *recorders = json_array();
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (size_t i = 0; i < deck->sessions.count; i++) {
        if (counts[i] == 0) {
            continue;
        }
        json_t *made = recorder_json(&deck->sessions.items[i]);
        char *text = json_dumps(made, 0);
        json_t *recorder = g_hash_table_lookup(by_text, text);
        if (!recorder) {
            json_array_append(recorders, recorder = made);
        }
        g_hash_table_insert(by_text, text, recorder);
        json_decref(made);
        add_to(recorder, "processes", 1);
        add_to(recorder, "contexts", counts[i]);
        add_process(recorder, &deck->sessions.items[i], counts[i]);
    }
    return recorders;
}

static void print_field(const char *heading, const json_t *value)
{
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            print_field(heading, json_array_get(value, i));
        }
    } else if (json_string_length(value) > 0) {
        printf("  %-10s ", heading);
        terminal_put(stdout, json_string_value(value));
        putchar('\n');
    }
}

static void print_processes(const json_t *processes)
{
    enum {
        MAX_PRINTED_PROCESSES = 10
    };
    size_t count = json_array_size(processes);
    for (size_t i = 0; i < MIN(count, MAX_PRINTED_PROCESSES); i++) {
        const json_t *process = json_array_get(processes, i);
        printf("  %-10s %" JSON_INTEGER_FORMAT " ", "Process", json_integer_at(process, "pid"));
        terminal_put(stdout, json_text_at(process, "program"));
        putchar('\n');
    }
    if (count > MAX_PRINTED_PROCESSES) {
        printf("  %-10s and %zu more; --json lists all\n", "", count - MAX_PRINTED_PROCESSES);
    }
}

static void print_recorder(const json_t *recorder)
{
    json_int_t processes = json_integer_at(recorder, "processes");
    json_int_t contexts = json_integer_at(recorder, "contexts");
    g_autofree char *title = g_strdup_printf(
        ".NET %s, %s%s: %" JSON_INTEGER_FORMAT " context%s of %" JSON_INTEGER_FORMAT " process%s",
        json_text_at(recorder, "runtime"), json_text_at(recorder, "architecture"),
        json_is_true(json_object_get(recorder, "ahead_of_time")) ? ", ahead of time" : "", contexts,
        contexts == 1 ? "" : "s", processes, processes == 1 ? "" : "es");
    putchar('\n');
    terminal_put(stdout, title);
    putchar('\n');
    static const char *const fields[][2] = {{"Interface", "guid"},
                                            {"JIT", "jit"},
                                            {"Build id", "build_id"},
                                            {"Setting", "settings"},
                                            {"Variant", "variants"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        print_field(fields[i][0], json_object_get(recorder, fields[i][1]));
    }
    print_processes(json_object_get(recorder, "process_list"));
}

static void print_table(CensusTable table, const GPtrArray *rows)
{
    const char *bytes_key = tables[table].bytes_key;
    if (rows->len > 0) {
        printf("\n%12s %14s  %s\n", tables[table].count_key, bytes_key ? bytes_key : "",
               tables[table].heading);
    }
    for (guint i = 0; i < rows->len; i++) {
        const CensusRow *row = rows->pdata[i];
        g_autofree char *bytes = bytes_key ? g_strdup_printf("%" G_GUINT64_FORMAT, row->bytes) : g_strdup("");
        printf("%12" G_GUINT64_FORMAT " %14s  ", row->count, bytes);
        terminal_put(stdout, row->name);
        putchar('\n');
    }
}

static json_t *table_json(CensusTable table, const GPtrArray *rows)
{
    json_t *list = json_array();
    for (guint i = 0; i < rows->len; i++) {
        const CensusRow *row = rows->pdata[i];
        json_t *item = json_pack("{s:o, s:I}", "name", json_text(row->name), tables[table].count_key,
                                 (json_int_t)row->count);
        if (tables[table].bytes_key) {
            add_to(item, tables[table].bytes_key, (json_int_t)row->bytes);
        }
        json_array_append_new(list, item);
    }
    return list;
}

static void print_info(const Deck *deck, const Census *census, const json_t *recorders)
{
    print_deck_size(stdout, deck->path, (DeckSize){deck->context_count, deck->size});
    printf(", %s.\n", deck_is_complete(deck) ? "complete" : "incomplete");
    for (Cursor causes = cursor_over(deck->loss_causes); cursor_left(&causes) > 0;) {
        print_jit_output(stdout, cursor_text(&causes));
        putchar('\n');
    }
    if (census->contexts < deck->context_count) {
        printf("Selected: %" G_GUINT64_FORMAT ". ", census->contexts);
    }
    printf("With results: %" G_GUINT64_FORMAT ". Failed when recorded: %" G_GUINT64_FORMAT
           ". Bytes of IL: %" G_GUINT64_FORMAT ", of code: %" G_GUINT64_FORMAT ".\n",
           census->with_results, census->not_compiled, census->il_bytes, census->code_bytes);
    for (size_t i = 0; i < json_array_size(recorders); i++) {
        print_recorder(json_array_get(recorders, i));
    }
    for (CensusTable table = 0; table < CENSUS_TABLE_COUNT; table++) {
        print_table(table, census->tables[table]);
    }
}

static int run(const Invocation *invocation)
{
    Error error;
    g_auto(Chosen) chosen = {0};
    g_autoptr(Census) census = chosen_open(&chosen, invocation->operands, &error)
                                   ? census_take(chosen.decks, chosen.contexts, &error)
                                   : NULL;
    if (!census) {
        return print_error(&error);
    }
    const Deck *deck = chosen.decks->pdata[0];
    json_t *recorders = recorders_json(&chosen);
    if (!invocation->json) {
        print_info(deck, census, recorders);
        json_decref(recorders);
        return STATUS_CLEAN;
    }
    json_t *document = json_pack("{s:I, s:b, s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "contexts",
                                 (json_int_t)census->contexts, "complete", deck_is_complete(deck), "bytes",
                                 (json_int_t)deck->size, "segments", (json_int_t)deck->segments.count,
                                 "with_results", (json_int_t)census->with_results, "failed_when_recorded",
                                 (json_int_t)census->not_compiled, "il_bytes", (json_int_t)census->il_bytes,
                                 "code_bytes", (json_int_t)census->code_bytes, "recorders", recorders);
    json_t *loss_causes = json_array();
    for (Cursor causes = cursor_over(deck->loss_causes); cursor_left(&causes) > 0;) {
        json_array_append_new(loss_causes, json_text(cursor_text(&causes)));
    }
    json_object_set_new(document, "loss_causes", loss_causes);
    for (CensusTable table = 0; table < CENSUS_TABLE_COUNT; table++) {
        json_object_set_new(document, tables[table].key, table_json(table, census->tables[table]));
    }
    print_json(document);
    return STATUS_CLEAN;
}

const Verb info_verb = {
    .name = "info",
    .group = VERBS_DECKS,
    .summary = "Describe a deck",
    .usage = "DECK [OPTION...]",
    .description =
        "Prints the runtimes, JITs and settings that the deck was recorded with, and counts its tiers,\n"
        "JIT flags, kinds of profile data, and calls with their unpacked sizes.",
    .example = "jitdeck info app.deck",
    .min_operands = 1,
    .max_operands = 1,
    .options = {context_options},
    .run = run,
};
