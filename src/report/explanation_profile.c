#include "report/explanation_profile.h"

#include "deck/inspect/dump_profiles.h"
#include "deck/names.h"
#include "iface/visit.h"
#include "os/json_text.h"

enum {
    MAX_SAMPLES = 256, // the runtime keeps 32
    LIKELIHOOD_MASK = 0xff,
};

typedef struct {
    json_t *value;
    size_t times;
} Sample;

json_t *explanation_name(const Context *context, uint64_t handle)
{
    g_autoptr(GString) name = g_string_new(NULL);
    return !handle ? json_null()
                   : json_text(name_handle(name, context, handle, NULL) ? name->str : "<unknown>");
}

static int commonest_first(const void *left, const void *right)
{
    const Sample *one = left;
    const Sample *other = right;
    return (one->times < other->times) - (one->times > other->times);
}

// The runtime fills its sample from the start, and `total` says how far. A summary has only the likeliest
// value, with its share.
static json_t *histogram_of(const json_t *item, const char *kind, size_t total)
{
    const json_t *values = json_object_get(item, "values");
    bool is_summary = g_str_has_prefix(kind, "likely ");
    size_t end = MIN(json_array_size(values), is_summary ? 1 : MIN(total, MAX_SAMPLES));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    size_t filled = 0;
    for (; filled < end && !json_is_null(json_array_get(values, filled)); filled++) {
        json_t *value = json_array_get(values, filled);
        guint place = 0;
        while (place < samples->len && !json_equal(g_array_index(samples, Sample, place).value, value)) {
            place++;
        }
        g_array_append_vals(samples, &(Sample){value, 0}, place == samples->len);
        g_array_index(samples, Sample, place).times++;
    }
    g_array_sort(samples, commonest_first);
    json_t *seen = json_array();
    for (guint i = 0; filled > 0 && i < samples->len; i++) {
        Sample sample = g_array_index(samples, Sample, i);
        json_int_t percent = is_summary ? json_integer_at(item, "other") & LIKELIHOOD_MASK
                                        : (json_int_t)((sample.times * 100 + filled / 2) / filled);
        json_array_append_new(seen, json_pack("{s:O, s:I}", "value", sample.value, "percent", percent));
    }
    const char *of = strstr(kind, "class") ? "classes" : strstr(kind, "method") ? "methods" : "values";
    return json_pack("{s:I, s:s, s:o, s:o}", "il_offset", json_integer_at(item, "il_offset"), "of", of,
                     "samples", is_summary ? json_null() : json_integer((json_int_t)filled), "seen", seen);
}

static void summarise(const json_t *items, json_t *counts, json_t *histograms)
{
    json_int_t total = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const char *kind = json_text_at(item, "kind");
        json_int_t first = json_integer_value(json_array_get(json_object_get(item, "values"), 0));
        if (g_str_has_suffix(kind, " counts")) {
            json_t *count =
                json_pack("{s:I, s:I}", "il_offset", json_integer_at(item, "il_offset"), "count", first);
            if (g_str_has_prefix(kind, "edge")) {
                json_object_set_new(count, "target", json_integer((int32_t)json_integer_at(item, "other")));
            }
            json_array_append_new(counts, count);
        } else if (g_str_has_suffix(kind, " totals")) {
            total = first;
        } else if (g_str_has_suffix(kind, " histograms") || g_str_has_prefix(kind, "likely ")) {
            json_array_append_new(histograms, histogram_of(item, kind, (size_t)total));
        }
    }
}

json_t *explanation_profile(const Context *context, const Entry *entry)
{
    // ICorJitInfo::PgoSource.
    static const char *const sources[] = {"unknown", "static", "dynamic", "blended",
                                          "text",    "IBC",    "sampled", "synthesised"};
    const Interface *interface = context->session->interface;
    json_auto_t *items = dump_profile_items(context, entry);
    json_auto_t *counts = json_array();
    json_auto_t *histograms = json_array();
    summarise(items, counts, histograms);
    if (json_array_size(counts) + json_array_size(histograms) == 0) {
        return NULL;
    }
    uint64_t source = entry_value(interface, entry, "source").word;
    return json_pack("{s:o, s:s, s:O, s:O}", "method",
                     explanation_name(context, entry_value(interface, entry, "ftn").word), "source",
                     sources[source < COUNT_OF(sources) ? source : 0], "counts", counts, "histograms",
                     histograms);
}
