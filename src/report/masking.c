#include "report/masking.h"

#include "deck/reader.h"
#include "report/listing_mask.h"
#include "report/model.h"

// `subjects` holds ReportEntry or ReportFailure, both of which start with their subject.
static bool flag_subjects(const GPtrArray *subjects, GHashTable *decks_by_path, Error *error)
{
    g_autoptr(DeckReader) reader = deck_reader_new();
    for (guint i = 0; i < subjects->len; i++) {
        ReportSubject *subject = subjects->pdata[i];
        if (subject->has_run_time_values) {
            continue;
        }
        const Deck *deck = g_hash_table_lookup(decks_by_path, subject->source);
        const Context *context = deck_read_context(reader, deck, (uint32_t)subject->context, false, error);
        if (!context) {
            return false;
        }
        g_autoptr(Statics) values = statics_new();
        statics_add_context(values, context);
        subject->has_run_time_values = statics_affect_code(values);
    }
    return true;
}

bool report_flag_run_time_values(Report *report, const GPtrArray *decks, Error *error)
{
    g_autoptr(GHashTable) decks_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < decks->len; i++) {
        Deck *deck = decks->pdata[i];
        g_hash_table_insert(decks_by_path, deck->path, deck);
    }
    report_sort(report); // into the order of the decks
    return flag_subjects(report->entries, decks_by_path, error) &&
           flag_subjects(report->failures, decks_by_path, error);
}

static void mask_subject(ReportSubject *subject)
{
    if (subject->has_run_time_values) {
        subject->id = NULL;
        subject->has_run_time_values = false;
    }
}

void report_mask_values(Report *report)
{
    // For a report that was read from JSON, which does not say what the values are.
    g_autoptr(Statics) unknown_values = statics_new();
    unknown_values->affects_numbers = unknown_values->affects_strings = true;
    for (guint i = 0; i < report->entries->len; i++) {
        ReportEntry *entry = report->entries->pdata[i];
        Listings *listings = entry->listings;
        if (listings && entry->method.subject.has_run_time_values) {
            listing_mask_values(&listings->base, &listings->diff,
                                listings->values ? listings->values : unknown_values);
        }
        mask_subject(&entry->method.subject);
    }
    for (guint i = 0; i < report->failures->len; i++) {
        mask_subject(&((ReportFailure *)report->failures->pdata[i])->subject);
    }
}
