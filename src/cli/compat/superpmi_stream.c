// superpmi -streaming: one compile for each line of input, each under settings of its own.
#include "cli/compat/superpmi.h"
#include "cli/compat/superpmi_log.h"
#include "cli/jit_options.h"
#include "os/text_file.h"

typedef struct {
    const SuperpmiJob *job;
    const GPtrArray *decks;
    DeckReader *reader;
    uint32_t number;
    SuperpmiResult result;
    bool has_quit;
} Stream;

static bool tell(size_t index, const Outcome *outcome, void *state, Error *error)
{
    (void)index;
    Stream *stream = state;
    const ContextHead *head = deck_read_head(stream->reader, stream->decks->pdata[0], stream->number, error);
    if (head) {
        superpmi_tell(stream->job, 0, stream->number, head, outcome);
        stream->result = superpmi_result(outcome);
    }
    return head != NULL;
}

// A JIT reads its settings once, so each request has a worker of its own.
static bool compile(Stream *stream, char **options, Error *error)
{
    SuperpmiJit jit = stream->job->jits[0];
    g_autoptr(GPtrArray) forced = g_ptr_array_copy(jit.forced, NULL, NULL);
    for (; *options; options++) {
        g_ptr_array_insert(forced, (int)forced->len - 1, *options);
    }
    jit.forced = forced;
    ContextRef context = {0, stream->number};
    g_autoptr(GArray) contexts = g_array_append_val(g_array_new(FALSE, FALSE, sizeof context), context);
    g_autoptr(Side) side = superpmi_side(stream->job, &jit, stream->decks, contexts, error);
    return side && replay_run(side, &stream->job->crew,
                              &(Replay){&context, 1, .visit = tell, .state = stream}, error);
}

static bool serve(Stream *stream, const char *request, Error *error)
{
    const Deck *deck = stream->decks->pdata[0];
    g_auto(GStrv) fields = g_regex_split_simple("\\s*!+", request, G_REGEX_RAW, 0);
    guint count = g_strv_length(fields);
    if (!*fields[count - 1]) {
        g_clear_pointer(&fields[count - 1], g_free);
    }
    guint64 number;
    if (!fields[0] || !g_ascii_string_to_unsigned(fields[0], 10, 1, deck->context_count, &number, NULL)) {
        return FAIL(error, "'%s' does not start with a context's number, from 1 to %u", request,
                    deck->context_count);
    }
    stream->number = (uint32_t)number;
    stream->result = SUPERPMI_ERROR;
    // A client waits for the last line, so it gets that for a bad option too.
    if (!jit_options_check(fields + 1, error)) {
        log_error(error);
    } else if (!compile(stream, fields + 1, error)) {
        return false;
    }
    printf("[streaming] Done. Status=%d\n", (int)stream->result);
    fflush(stdout);
    return true;
}

static bool serve_line(char *line, void *state, Error *error)
{
    Stream *stream = state;
    const char *request = g_strstrip(line);
    stream->has_quit = g_str_has_prefix(request, "quit") || strcmp(request, "0") == 0;
    if (stream->has_quit) {
        return FAIL(error, "quit");
    }
    return !*request || *request == '#' || serve(stream, request, error);
}

int superpmi_stream(const SuperpmiJob *job, const GPtrArray *decks)
{
    Error error;
    g_autoptr(DeckReader) reader = deck_reader_new();
    Stream stream = {job, decks, reader};
    bool ok = g_ascii_strcasecmp(job->stream, "stdin") == 0
                  ? text_file_visit_stream(stdin, job->stream, SIZE_MAX, serve_line, &stream, &error)
                  : text_file_visit_lines(job->stream, SIZE_MAX, serve_line, &stream, &error);
    return ok || stream.has_quit ? STATUS_CLEAN : log_error(&error);
}
