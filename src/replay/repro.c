#include "replay/repro.h"

#include "deck/edit/extract.h"

// So that the loans fit in one log.
enum {
    BATCH_SIZE = 128
};

static void clear_repro(void *item)
{
    Repro *repro = item;
    g_free(repro->path);
    statics_free(repro->statics);
}

GArray *repros_new(void)
{
    GArray *repros = g_array_new(FALSE, FALSE, sizeof(Repro));
    g_array_set_clear_func(repros, clear_repro);
    return repros;
}

static bool note_verdict(size_t index, const Outcome *outcome, void *state, G_GNUC_UNUSED Error *error)
{
    Repro *repro = (Repro *)state + index;
    repro->is_erratic = outcome->figures.verdict != repro->verdict;
    return true;
}

static bool write_batch(Repro *repros, size_t count, const Side *side, const Crew *crew, DeckReader *reader,
                        Error *error)
{
    g_autoptr(LoanLog) log = loan_log_new(error);
    ContextRef contexts[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        contexts[i] = repros[i].context;
    }
    if (!log ||
        !replay_run(side, crew, &(Replay){contexts, count, {.loans = log}, note_verdict, repros}, error)) {
        return false;
    }
    for (Repro *repro = repros; repro < repros + count; repro++) {
        const Deck *deck = side_decks(side)->pdata[repro->context.deck];
        g_autoptr(GPtrArray) loans = loan_log_read(log, deck, repro->context.number, error);
        repro->statics = statics_new();
        if (!loans || !deck_extract_with_loans(reader, deck, repro->context.number,
                                               (EntryList){(const Entry *const *)loans->pdata, loans->len},
                                               repro->path, repro->statics, error)) {
            return false;
        }
    }
    return true;
}

bool repros_write(GArray *repros, const Side *side, const Crew *crew, Error *error)
{
    g_autoptr(DeckReader) reader = deck_reader_new();
    for (size_t start = 0; start < repros->len; start += BATCH_SIZE) {
        if (!write_batch(&g_array_index(repros, Repro, start), MIN(repros->len - start, BATCH_SIZE), side,
                         crew, reader, error)) {
            return false;
        }
    }
    return true;
}
