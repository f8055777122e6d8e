#include "dotnet/collector.h"

#include "deck/control.h"
#include "deck/deck_file.h"
#include "deck/packer.h"
#include "deck/reader.h"
#include "deck/recorder_environment.h"
#include "dotnet/jits.h"
#include "dotnet/spool_directory.h"
#include "os/descendants.h"
#include "os/parts.h"
#include "os/program_class.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct Collector {
    char *deck_path;
    char *preload;
    SpoolDirectory directory;
    Control *control;
    uint32_t ordered_variants; // a bit for each
    GArray *known_children;    // pid_t; those that do not descend from the command
    PackFilter filter;
};

static void put_order(Buffer *orders, const char *key, const char *value)
{
    if (value) {
        buffer_put_text(orders, key);
        buffer_put_text(orders, value);
    }
}

static void put_variant(Buffer *orders, const char *jit, char *const *options, size_t option_count)
{
    put_order(orders, ORDER_VARIANT, jit);
    for (size_t i = 0; i < option_count; i++) {
        put_order(orders, ORDER_OPTION, options[i]);
    }
}

static bool has_combined_variant(const Orders *orders)
{
    size_t option_count = settings_count((Settings)orders->also_options);
    for (size_t i = 0; i < option_count; i++) {
        if (settings_find((Settings)orders->also_options + i + 1, orders->also_options[i])) {
            return false;
        }
    }
    return option_count > 1;
}

size_t collector_count_variants(const Orders *orders)
{
    size_t count_per_jit = 1 + settings_count((Settings)orders->also_options) + has_combined_variant(orders);
    return (settings_count((Settings)orders->also_jits) + 1) * count_per_jit - 1;
}

// Each JIT asks with no option, with each one alone, and with all of them together.
static bool put_variants(Buffer *orders, const Orders *given, Error *error)
{
    size_t option_count = settings_count((Settings)given->also_options);
    size_t jit_count = settings_count((Settings)given->also_jits);
    size_t count = collector_count_variants(given);
    if (count > SESSION_MAX_VARIANTS) {
        return FAIL(error,
                    "those JITs and options make %zu extra compiles of each method, and the limit is %d",
                    count, SESSION_MAX_VARIANTS);
    }
    for (size_t i = 0; i <= jit_count; i++) {
        const char *jit = i == 0 ? "" : given->also_jits[i - 1];
        if (i > 0) {
            put_variant(orders, jit, given->also_jit_settings,
                        settings_count((Settings)given->also_jit_settings));
        }
        for (size_t j = 0; j < option_count; j++) {
            put_variant(orders, jit, given->also_options + j, 1);
        }
        if (has_combined_variant(given)) {
            put_variant(orders, jit, given->also_options, option_count);
        }
    }
    return true;
}

static void put_spare_jits(Buffer *orders)
{
    g_autoptr(GPtrArray) jits = jits_list();
    for (guint i = 0; i < jits->len; i++) {
        const JitFile *jit = jits->pdata[i];
        if (jit->origin != JIT_FROM_TAG && g_str_equal(jit->library, JIT_LIBRARY)) {
            g_autofree char *order = g_strconcat(jit->version, "=", jit->path, NULL);
            put_order(orders, ORDER_SPARE, order);
        }
    }
}

static bool serialize_orders(Buffer *content, const Orders *orders, Error *error)
{
    put_order(content, ORDER_JIT, orders->jit);
    put_spare_jits(content);
    put_order(content, ORDER_LIBRARY, orders->library);
    g_autofree char *only = orders->only ? g_strjoinv(" ", (char **)orders->only) : NULL;
    put_order(content, ORDER_ONLY, only);
    for (char *const *text = orders->descriptions; text && *text; text++) {
        put_order(content, ORDER_INTERFACE, *text);
    }
    bool fits = put_variants(content, orders, error);
    buffer_put_text(content, "");
    return fits;
}

static bool fail_to_write(const char *path, Error *error)
{
    bool is_mistake = errno == ENOENT || errno == ENOTDIR || errno == EISDIR || errno == ENAMETOOLONG;
    return FAIL_WITH(error, is_mistake ? STATUS_BAD_INPUT : STATUS_FAILED, "cannot write %s: %s", path,
                     g_strerror(errno));
}

static uint32_t get_variant_mask(const char *orders)
{
    uint32_t mask = 0;
    for (const char *key = orders; *key;) {
        const char *value = key + strlen(key) + 1;
        mask = g_str_equal(key, ORDER_VARIANT) ? mask << 1 | 1 : mask;
        key = value + strlen(value) + 1;
    }
    return mask;
}

static bool create_directory(Collector *collector, Bytes orders, bool is_hidden, Error *error)
{
    collector->ordered_variants = get_variant_mask((const char *)orders.data);
    if (!spool_directory_create(&collector->directory, collector->deck_path, is_hidden)) {
        return fail_to_write(collector->deck_path, error);
    }
    collector->control = spool_directory_create_control(&collector->directory, orders);
    return collector->control || fail_to_write(collector->directory.path, error);
}

Collector *collector_start(const char *deck_path, const Orders *orders, Error *error)
{
    Collector *collector = g_new0(Collector, 1);
    collector->deck_path = g_strdup(deck_path);
    collector->preload = parts_find(PRELOAD_LIBRARY, error);
    Buffer serialized = {0};
    if (!collector->preload || !output_check_format(&deck_output_format, deck_path, error) ||
        !serialize_orders(&serialized, orders, error) ||
        !create_directory(collector, buffer_bytes(&serialized), orders->hides_spool, error)) {
        collector_abandon(collector);
        collector = NULL;
    }
    buffer_free(&serialized);
    return collector;
}

static char **extend_environment(const Collector *collector, char **environment, bool is_32_bit)
{
    g_autofree char *search_path = recorder_make_search_path(collector->preload);
    if (!search_path) {
        g_error("out of memory");
    }
    RecorderPaths paths = {.library_path = collector->preload,
                           .search_path = search_path,
                           .spool_directory = collector->directory.path};
    environment = g_environ_unsetenv(environment, SPOOL_DIRECTORY_VARIABLE);
    g_autofree void *memory = g_malloc(recorder_environment_get_size(environment, &paths));
    char **extended = g_strdupv(recorder_environment_add(environment, &paths, is_32_bit, memory));
    g_strfreev(environment);
    return extended;
}

char **collector_environment(const Collector *collector, char **environment)
{
    return extend_environment(collector, environment, false);
}

static void prepare_for_command(pid_t process_id, void *state)
{
    Collector *collector = state;
    collector->control->command_process_id = process_id;
    spool_directory_start_monitor(&collector->directory);
    collector->known_children = descendants_adopt_orphans();
}

static void report_survivors(Collector *collector)
{
    enum {
        EXIT_TIMEOUT_MS = 300 // for a process that the command has told to exit
    };
    g_autoptr(GPtrArray) survivors = descendants_list_survivors(collector->known_children, EXIT_TIMEOUT_MS);
    for (guint i = 0; i < survivors->len; i++) {
        g_autofree char *message = g_strdup_printf(
            "%s was still running when the command ended; its later compiles and children are not recorded",
            (const char *)survivors->pdata[i]);
        control_add_problem(collector->control, PROBLEM_UNRECORDED, message);
    }
}

bool collector_run_command(Collector *collector, char *const *argv, CommandEnd *end, Error *error)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    g_auto(GStrv) environment =
        extend_environment(collector, g_get_environ(), program && program_is_32_bit(program));
    CommandOptions options = {
        .environment = environment, .before_exec = prepare_for_command, .callback_state = collector};
    if (!command_run_with_options(argv, &options, end, error)) {
        return false;
    }
    report_survivors(collector);
    return true;
}

const char *collector_folder(const Collector *collector)
{
    return collector->directory.path;
}

uint32_t collector_process_count(const Collector *collector)
{
    return collector->control->process_count;
}

void collector_set_filter(Collector *collector, PackFilter filter)
{
    collector->filter = filter;
}

static char *problem_line(const Control *control, const Problem *problem)
{
    unsigned place = problem->kind - PROBLEM_VARIANT;
    const char *start = place >= SESSION_MAX_VARIANTS         ? ""
                        : control->used_variants >> place & 1 ? "a process was recorded without "
                                                              : "no process could use ";
    return g_strdup_printf("%s%.*s", start, (int)sizeof problem->text, problem->text);
}

static void add_problem_line(GPtrArray *lines, const char *line)
{
    if (!g_ptr_array_find_with_equal_func(lines, line, g_str_equal, NULL)) {
        g_ptr_array_add(lines, g_strdup(line));
    }
}

static void list_problems(const Control *control, GPtrArray *lines)
{
    for (size_t i = 0; i < CONTROL_MAX_PROBLEMS; i++) {
        const Problem *problem = &control->problems[i];
        g_autofree char *line = problem_line(control, problem);
        if (problem->kind != PROBLEM_NONE) {
            add_problem_line(lines, line);
        }
    }
    if (control->problem_count > CONTROL_MAX_PROBLEMS) {
        g_ptr_array_add(lines, g_strdup_printf("%u more problems are not shown",
                                               control->problem_count - CONTROL_MAX_PROBLEMS));
    }
}

static bool write_deck(const Collector *collector, Collected *collected, Error *error)
{
    // The application may have deleted the deck's directory with its own output.
    g_autofree char *deck_directory = g_path_get_dirname(collector->deck_path);
    g_mkdir_with_parents(deck_directory, 0777);
    g_auto(DeckFile) file = {0};
    if (!deck_file_open(&file, collector->deck_path, error)) {
        return false;
    }
    pack_control_losses(collector->control, collector->directory.path, file.writer);
    bool packed = pack_spool_folder_through(collector->directory.path, collector->filter, file.writer, error);
    collected->contexts = deck_writer_count(file.writer);
    collected->is_complete = deck_writer_is_complete(file.writer);
    Cursor causes = cursor_over(deck_writer_get_loss_causes(file.writer));
    while (cursor_left(&causes) > 0) {
        add_problem_line(collected->problems, cursor_text(&causes));
    }
    DeckSize size = {0};
    bool written = packed && (collected->contexts == 0 || deck_file_commit(&file, &size, error));
    collected->bytes = size.bytes;
    return written;
}

static void add_variant_failure(const Deck *deck, uint32_t number, const ContextHead *head, GPtrArray *lines)
{
    const Session *session = &deck->sessions.items[deck_segment_of(deck, number)->session];
    Bytes failure = head->variant_failure;
    if (failure.size > 0 && failure.data[0] < session->variant_count) {
        g_ptr_array_add(lines, g_strdup_printf("the variant '%s' %.*s in %s (%s), context %u",
                                               session->variants[failure.data[0]].label,
                                               (int)failure.size - 1, (const char *)failure.data + 1,
                                               head->name, tier_names[head->tier], number));
    }
}

static void list_jit_failures(const char *deck_path, GPtrArray *lines)
{
    Error error;
    g_autoptr(Deck) deck = deck_open(deck_path, &error);
    g_autoptr(DeckReader) reader = deck_reader_new();
    g_autofree char *quoted = g_shell_quote(deck_path);
    guint max_line_count = lines->len + CONTROL_MAX_PROBLEMS;
    for (uint32_t number = 1; deck && number <= deck->context_count && lines->len < max_line_count;
         number++) {
        const ContextHead *head = deck_read_head(reader, deck, number, &error);
        if (head && ending_is_jit_failure(head->ending) && head->variant_failure.size == 0) {
            const char *event = head->ending == ENDING_CRASHED ? "crashed or failed an assertion"
                                                               : "hung or was still running";
            g_ptr_array_add(
                lines, g_strdup_printf(
                           "the JIT %s in %s (%s); for a bug report: jitdeck extract %s -c %u -o bug.deck",
                           event, head->name, tier_names[head->tier], quoted, number));
        } else if (head) {
            add_variant_failure(deck, number, head, lines);
        }
    }
}

bool collector_finish(Collector *collector, Collected *collected, Error *error)
{
    Control *control = collector->control;
    control->closed = true;
    *collected = (Collected){.processes = control->process_count,
                             .has_lost = control->lost_count > 0,
                             .lacks_variant = control->process_count > 0 &&
                                              (collector->ordered_variants & ~control->used_variants) != 0};
    collected->problems = g_ptr_array_new_with_free_func(g_free);
    list_problems(control, collected->problems);
    collected->reported_problem_count = collected->problems->len;
    bool written = collected->processes == 0 || write_deck(collector, collected, error);
    if (written && collected->contexts > 0 && (!collected->is_complete || control->used_variants != 0)) {
        list_jit_failures(collector->deck_path, collected->problems);
    }
    if (!written) {
        g_autofree char *folder = g_shell_quote(collector->directory.path);
        g_autofree char *cause = g_strdup(error->message);
        error_set(error, STATUS_BAD_INPUT, "%s; 'jitdeck merge -o DECK %s' recovers what was recorded", cause,
                  folder);
        spool_directory_close(&collector->directory, true);
    }
    collector_abandon(collector);
    return written;
}

void collector_abandon(Collector *collector)
{
    if (collector->control) {
        collector->control->closed = true;
        munmap(collector->control, sizeof(Control));
    }
    spool_directory_close(&collector->directory, false);
    g_clear_pointer(&collector->known_children, g_array_unref);
    g_free(collector->deck_path);
    g_free(collector->preload);
    g_free(collector);
}
