#include "diff/throughput/counted_job.h"

#include "iface/versions.h"

#include <unistd.h>

static void put_list(Buffer *job, Settings texts)
{
    for (; texts && *texts; texts++) {
        buffer_put_text(job, *texts);
    }
    buffer_put_text(job, "");
}

static GPtrArray *take_list(Cursor *job)
{
    GPtrArray *texts = g_ptr_array_new();
    for (const char *text; *(text = cursor_text(job));) {
        g_ptr_array_add(texts, (void *)text);
    }
    g_ptr_array_add(texts, NULL);
    return texts;
}

void counted_job_write(Buffer *job, const Configuration *configuration, char *const *descriptions,
                       const uint32_t *numbers, size_t count)
{
    put_list(job, (Settings)descriptions);
    put_list(job, configuration->settings);
    put_list(job, configuration->options);
    buffer_put_text(job, configuration->jit_path);
    buffer_put_number(job, configuration->target_os);
    buffer_put_number(job, configuration->hash);
    for (size_t i = 0; i < count; i++) {
        buffer_put_number(job, numbers[i]);
    }
}

static bool compile(Performer *performer, const Deck *deck, Cursor *job, Error *error)
{
    uint32_t number = (uint32_t)cursor_number_up_to(job, deck->context_count);
    if (job->failed || number == 0) {
        return FAIL(error, "the job is damaged");
    }
    Outcome outcome;
    if (!performer_replay(performer, deck, number, (Wanted){0}, &outcome, error)) {
        return false;
    }
    (void)getppid(); // COUNTED_JOB_MARK
    return outcome.figures.verdict == VERDICT_COMPILED ||
           FAIL(error, "a context that compiled without Valgrind did not under it: %s", outcome.detail);
}

static bool compile_all(const Configuration *configuration, const Deck *deck, Cursor *job, Error *error)
{
    static Performer performer;
    // The first is compiled twice, so that it does not pay for what a JIT sets up on first use.
    Cursor again = *job;
    bool goes_on =
        performer_start(&performer, configuration, error) && compile(&performer, deck, &again, error);
    while (goes_on && cursor_left(job) > 0) {
        goes_on = compile(&performer, deck, job, error);
    }
    return goes_on;
}

bool counted_job_run(const char *job_path, const char *deck_path, Error *error)
{
    g_autofree char *content = NULL;
    size_t size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(job_path, &content, &size, &cause)) {
        return FAIL(error, "%s", cause->message);
    }
    Cursor job = cursor_over((Bytes){(const uint8_t *)content, size});
    g_autoptr(GPtrArray) descriptions = take_list(&job);
    g_autoptr(GPtrArray) settings = take_list(&job);
    g_autoptr(GPtrArray) options = take_list(&job);
    Configuration configuration = {cursor_text(&job), (Settings)settings->pdata, (Settings)options->pdata};
    configuration.target_os = (uint32_t)cursor_number(&job);
    configuration.hash = cursor_number(&job);
    if (job.failed) {
        return FAIL(error, "the job is damaged");
    }
    for (Settings text = (Settings)descriptions->pdata; *text; text++) {
        if (!versions_add(*text, error)) {
            return false;
        }
    }
    g_autoptr(Deck) deck = deck_open(deck_path, error);
    return deck && compile_all(&configuration, deck, &job, error);
}
