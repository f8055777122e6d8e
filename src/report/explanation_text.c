#include "os/json_text.h"
#include "os/terminal.h"
#include "report/explanation.h"

#include <glib.h>

enum {
    MOST_COUNTS = 6,
    MOST_SEEN = 4,
};

// `style` may be NULL. What is formatted may hold users' text.
G_GNUC_PRINTF(3, 4) static void put(const Screen *screen, const char *style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    screen_put(screen, style, text);
}

static void end_line(const Screen *screen)
{
    fputc('\n', screen->stream);
}

static const char *callee_of(const json_t *call)
{
    return json_text_at(call, "callee") ? json_text_at(call, "callee") : "an indirect call";
}

static bool is_inlined(const json_t *call)
{
    return strcmp(json_text_at(call, "outcome"), "inlined") == 0;
}

static void count_calls(const json_t *calls, size_t *inlined, size_t *all)
{
    for (size_t i = 0; i < json_array_size(calls); i++) {
        *inlined += is_inlined(json_array_get(calls, i));
        ++*all;
        count_calls(json_object_get(json_array_get(calls, i), "calls"), inlined, all);
    }
}

static void put_calls(const Screen *screen, const json_t *calls, int indent)
{
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        size_t times = 1;
        for (; json_equal(call, json_array_get(calls, i + 1)); i++) {
            times++;
        }
        put(screen, is_inlined(call) ? STYLE_GREEN : STYLE_YELLOW, "%*s%c %s", indent, "",
            is_inlined(call) ? '+' : '-', callee_of(call));
        const char *guarded = json_text_at(call, "guess_for");
        bool is_untried = strcmp(json_text_at(call, "outcome"), "not tried") == 0;
        put(screen, STYLE_DIM, "  [%s%s%s%s]",
            is_untried ? "a candidate, never tried" : json_text_at(call, "reason"),
            guarded ? "; a guess for " : "", guarded ? guarded : "",
            json_object_get(call, "late") ? "; devirtualised late" : "");
        if (times > 1) {
            put(screen, NULL, " x%zu", times);
        }
        end_line(screen);
        put_calls(screen, json_object_get(call, "calls"), indent + 2);
    }
}

static void put_inlining(const Screen *screen, const json_t *calls)
{
    size_t inlined = 0;
    size_t all = 0;
    count_calls(calls, &inlined, &all);
    if (all > 0) {
        fprintf(screen->stream, "    Inlining: %zu of %zu call%s (+ inlined, - not)\n", inlined, all,
                all == 1 ? "" : "s");
        put_calls(screen, calls, 6);
    }
}

static void put_tail_call(const Screen *screen, const json_t *call)
{
    const char *outcome = json_text_at(call, "outcome");
    put(screen, NULL, "      %s: ", callee_of(call));
    if (strcmp(outcome, "refused") == 0) {
        put(screen, STYLE_YELLOW, "refused");
        put(screen, STYLE_DIM, "  [%s]",
            json_text_at(call, "reason") ? json_text_at(call, "reason") : "no reason given");
    } else {
        put(screen, STYLE_GREEN, "%s %s", strcmp(outcome, "helper") == 0 ? "made through a" : "made into a",
            outcome);
    }
    end_line(screen);
}

static void put_devirtualisation(const Screen *screen, const json_t *item)
{
    const char *method = json_text_at(item, "method");
    const char *cls = json_text_at(item, "class");
    put(screen, NULL, "      %s on %s", method ? method : "<unknown>", cls ? cls : "<unknown>");
    end_line(screen);
    if (!json_text_at(item, "target")) {
        put(screen, STYLE_YELLOW, "        not resolved");
        put(screen, STYLE_DIM, "  [%s]",
            json_text_at(item, "reason") ? json_text_at(item, "reason") : "no reason given");
    } else {
        put(screen, NULL, "        is %s, ", json_text_at(item, "target"));
        put(screen, strcmp(json_text_at(item, "outcome"), "not used") == 0 ? STYLE_YELLOW : STYLE_GREEN, "%s",
            json_text_at(item, "outcome"));
    }
    end_line(screen);
}

static int highest_first(const void *left, const void *right)
{
    long long one = json_integer_at(*(const json_t *const *)left, "count");
    long long other = json_integer_at(*(const json_t *const *)right, "count");
    return (one < other) - (one > other);
}

static void put_counts(const Screen *screen, const json_t *counts)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(counts); i++) {
        g_ptr_array_add(sorted, json_array_get(counts, i));
    }
    g_ptr_array_sort(sorted, highest_first);
    for (guint i = 0; i < MIN(sorted->len, MOST_COUNTS); i++) {
        const json_t *count = sorted->pdata[i];
        fprintf(screen->stream, "%sIL_%04llx",
                i ? ", " : "        counts: ", json_integer_at(count, "il_offset") & UINT32_MAX);
        if (json_object_get(count, "target")) {
            fprintf(screen->stream, ">%04llx", json_integer_at(count, "target") & UINT32_MAX);
        }
        fprintf(screen->stream, " %lld", json_integer_at(count, "count"));
    }
    if (sorted->len > MOST_COUNTS) {
        fprintf(screen->stream, ", and %u more", sorted->len - MOST_COUNTS);
    }
    fputs(sorted->len ? "\n" : "", screen->stream);
}

static void put_histogram(const Screen *screen, const json_t *histogram)
{
    const json_t *seen = json_object_get(histogram, "seen");
    put(screen, NULL, "        %s at IL_%04llx", json_text_at(histogram, "of"),
        json_integer_at(histogram, "il_offset") & UINT32_MAX);
    if (json_is_integer(json_object_get(histogram, "samples"))) {
        put(screen, NULL, ", %lld sampled", json_integer_at(histogram, "samples"));
    }
    for (size_t i = 0; i < MIN(json_array_size(seen), MOST_SEEN); i++) {
        const json_t *sample = json_array_get(seen, i);
        put(screen, NULL, "%s%lld%% ", i ? ", " : ": ", json_integer_at(sample, "percent"));
        if (json_text_at(sample, "value")) {
            put(screen, NULL, "%s", json_text_at(sample, "value"));
        } else {
            put(screen, NULL, "%lld", json_integer_at(sample, "value"));
        }
    }
    if (json_array_size(seen) > MOST_SEEN) {
        put(screen, NULL, ", and %zu more", json_array_size(seen) - MOST_SEEN);
    }
    end_line(screen);
}

static void put_profile(const Screen *screen, const json_t *profile)
{
    const char *method = json_text_at(profile, "method");
    put(screen, NULL, "      %s", method ? method : "<unknown>");
    put(screen, STYLE_DIM, "  [%s]", json_text_at(profile, "source"));
    end_line(screen);
    put_counts(screen, json_object_get(profile, "counts"));
    const json_t *histograms = json_object_get(profile, "histograms");
    for (size_t i = 0; i < json_array_size(histograms); i++) {
        if (json_array_size(json_object_get(json_array_get(histograms, i), "seen")) > 0) {
            put_histogram(screen, json_array_get(histograms, i));
        }
    }
}

static void put_section(const Screen *screen, const char *title, const json_t *items,
                        void (*put_item)(const Screen *, const json_t *))
{
    if (json_array_size(items) > 0) {
        fprintf(screen->stream, "    %s\n", title);
    }
    for (size_t i = 0; i < json_array_size(items); i++) {
        put_item(screen, json_array_get(items, i));
    }
}

static void put_heading(const Screen *screen, const json_t *explanation)
{
    const char *ending = json_text_at(explanation, "ending");
    put(screen, STYLE_BOLD, "  %s", json_text_at(explanation, "tier"));
    put(screen, NULL, ", context %lld: %lld bytes of IL", json_integer_at(explanation, "context"),
        json_integer_at(explanation, "il_bytes"));
    if (strcmp(ending, "compiled") == 0) {
        put(screen, NULL, " to %lld of code", json_integer_at(explanation, "code_bytes"));
    } else {
        put(screen, STYLE_YELLOW, ", %s,",
            strcmp(ending, "refused") == 0 ? "refused by the JIT"
            : strcmp(ending, "threw") == 0 ? "ended by an exception from the runtime"
                                           : "on which the JIT crashed");
    }
    put(screen, NULL, " in %.2f ms", (double)json_integer_at(explanation, "microseconds") / 1000);
    end_line(screen);
    if (json_object_get(explanation, "osr_il_offset")) {
        fprintf(screen->stream, "    Entered from the running loop at IL_%04llx\n",
                json_integer_at(explanation, "osr_il_offset"));
    }
}

static bool has_same(const json_t *one, const json_t *other, const char *key)
{
    return json_equal(json_object_get(one, key), json_object_get(other, key));
}

void explanation_write_text(const json_t *explanation, const json_t *previous, FILE *stream)
{
    const Screen screen = screen_of(stream);
    if (!previous || !has_same(explanation, previous, "name") ||
        !has_same(explanation, previous, "assembly")) {
        fputs(previous ? "\n" : "", stream);
        put(&screen, STYLE_BOLD, "%s", json_text_at(explanation, "name"));
        put(&screen, STYLE_DIM, *json_text_at(explanation, "assembly") ? " in %s" : "%s",
            json_text_at(explanation, "assembly"));
        end_line(&screen);
    }
    put_heading(&screen, explanation);
    put_inlining(&screen, json_object_get(explanation, "inlining"));
    put_section(&screen, "Tail calls", json_object_get(explanation, "tail_calls"), put_tail_call);
    put_section(&screen, "Devirtualisation", json_object_get(explanation, "devirtualisation"),
                put_devirtualisation);
    put_section(&screen, "Profile", json_object_get(explanation, "profiles"), put_profile);
}
