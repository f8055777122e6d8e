#include "deck/packer.h"

#include "deck/context_id.h"
#include "deck/control.h"
#include "deck/method_pattern.h"
#include "deck/names.h"
#include "deck/no_inline_keys.h"
#include "deck/spool_reader.h"
#include "iface/visit.h"
#include "os/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// Adds the flags that `context` set to `keys_by_method`, then replaces the method handles that the spool has
// in `inherited_flags` with keys, which are stored in `keys`.
static void link_no_inline_flags(Context *context, WordMap *keys_by_method, Buffer *keys)
{
    ContextHead *head = &context->head;
    Cursor methods = cursor_over(head->set_flags);
    for (uint64_t index = 0, method; (method = cursor_number(&methods)) != 0; index++) {
        *word_map_slot(keys_by_method, method) = no_inline_key_by_setter(context->session, head, index);
    }
    keys->size = 0;
    methods = cursor_over(head->inherited_flags);
    for (uint64_t method; (method = cursor_fixed64(&methods)) != 0;) {
        uint64_t key = word_map_get(keys_by_method, method);
        buffer_put_fixed64(keys, key ? key : no_inline_key_by_method(context->session, method));
    }
    head->inherited_flags = buffer_bytes(keys);
}

static bool pack_contexts(SpoolReader *spool, PackFilter filter, uint32_t process, DeckWriter *writer,
                          Error *error)
{
    const char *only = spool_reader_pattern(spool);
    g_autoptr(MethodPattern) pattern = *only ? method_pattern_new(only) : NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    IdMaker ids = {0};
    WordMap flag_keys_by_method = {0};
    Buffer flag_keys = {0};
    Context *context;
    bool packed;
    while ((packed = spool_reader_next(spool, &context, error)) && context) {
        ContextHead *head = &context->head;
        name_method(g_string_truncate(name, 0), context, context_method(context), NULL);
        head->name = name->str;
        head->assembly = name_assembly(context, context_method(context));
        if ((pattern && !method_pattern_matches(pattern, head->name, head->assembly)) ||
            (filter.keeps && !filter.keeps(context, process, filter.state))) {
            continue;
        }
        if (spool_reader_is_oversized(spool)) {
            deck_writer_add_loss_cause(
                writer, "the compile of %.500s (%s) was dropped: it is past the limit of %d bytes",
                head->name, tier_names[head->tier], DECK_MAX_SEGMENT_SIZE);
            continue;
        }
        if (head->ending == ENDING_UNFINISHED && !filter.expects_kills) {
            deck_writer_note_loss(writer);
        }
        head->il_bytes =
            (uint32_t)entry_value(context->session->interface, context->asked.entries[0], "il").bytes.size;
        head->id = context_id_make(&ids, context);
        link_no_inline_flags(context, &flag_keys_by_method, &flag_keys);
        if (!(packed = deck_writer_add(writer, context, error))) {
            break;
        }
    }
    id_maker_free(&ids);
    word_map_free(&flag_keys_by_method);
    buffer_free(&flag_keys);
    return packed;
}

// `session` is NULL if the spool has no record.
static void note_missing_exit(const Session *session, DeckWriter *writer)
{
    g_autofree char *process =
        session && session->process_id
            ? g_strdup_printf("%s (process %u)", session->program_name, session->process_id)
            : g_strdup("a process");
    deck_writer_add_loss_cause(
        writer,
        "the recording of %s stops before its exit: it was killed, crashed, or was no longer recorded",
        process);
}

static bool pack_process(int descriptor, PackFilter filter, uint32_t process, DeckWriter *writer,
                         Error *error)
{
    g_autoptr(SpoolReader) spool = spool_reader_open(descriptor, error);
    if (!spool) {
        return false;
    }
    const Session *session = spool_reader_session(spool);
    if (!filter.expects_kills && (!session || session->cut_short)) {
        note_missing_exit(session, writer);
    }
    if (!session) {
        return true;
    }
    Session stored = *session;
    stored.cut_short &= !filter.expects_kills;
    deck_writer_set_session(writer, &stored);
    if (!deck_writer_has_room_for_session(writer)) {
        deck_writer_add_loss_cause(
            writer,
            "the last processes were dropped: the deck's index is at its limit of %d processes or %d bytes",
            DECK_MAX_SESSIONS, DECK_MAX_FRAME_SIZE);
        return true;
    }
    return pack_contexts(spool, filter, process, writer, error);
}

bool pack_spool(int descriptor, DeckWriter *writer, Error *error)
{
    return pack_process(descriptor, (PackFilter){0}, 1, writer, error);
}

void pack_control_losses(const Control *control, const char *directory, DeckWriter *writer)
{
    for (size_t i = 0; i < CONTROL_MAX_PROBLEMS; i++) {
        const Problem *problem = &control->problems[i];
        if (problem->kind == PROBLEM_UNRECORDED || problem->kind == PROBLEM_LOST) {
            deck_writer_add_loss_cause(writer, "%.*s", (int)sizeof problem->text, problem->text);
        }
    }
    if (control->lost_count > 0 || control->problem_count > CONTROL_MAX_PROBLEMS) {
        deck_writer_note_loss(writer);
    }
    g_auto(GStrv) paths = folder_paths_ending(directory, SPOOL_SUFFIX);
    if (control->lost_count == 0 && g_strv_length(paths) < control->process_count) {
        deck_writer_add_loss_cause(writer, "%u of %u spools were deleted from %s",
                                   control->process_count - g_strv_length(paths), control->process_count,
                                   directory);
    }
}

bool pack_spool_folder(const char *folder, DeckWriter *writer, Error *error)
{
    return pack_spool_folder_through(folder, (PackFilter){0}, writer, error);
}

bool pack_spool_folder_through(const char *folder, PackFilter filter, DeckWriter *writer, Error *error)
{
    g_auto(GStrv) paths = folder_paths_ending(folder, SPOOL_SUFFIX);
    for (char **next = paths; *next; next++) {
        const char *path = *next;
        int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        if (descriptor < 0) {
            return FAIL(error, "%s: %s", path, g_strerror(errno));
        }
        bool packed =
            pack_process(descriptor, filter, (uint32_t)strtoul(basename(path), NULL, 10), writer, error);
        close(descriptor);
        if (!packed) {
            error_prefix(error, "%s", path);
            return false;
        }
    }
    return true;
}
