#include "deck/edit/extract.h"

#include "deck/edit/repack.h"

bool deck_extract(const Extraction *extraction, const char *path, DeckSize *size, Error *error)
{
    g_auto(DeckFile) file = {0};
    if (!deck_file_open(&file, path, error)) {
        return false;
    }
    g_autoptr(Repacker) repacker = repacker_new(
        file.writer, (Repacking){extraction->thin, true, extraction->statics, extraction->reader});
    const ContextRef *contexts = extraction->contexts;
    for (size_t start = 0, end = 0; start < extraction->count; start = end) {
        while (end < extraction->count && contexts[end].deck == contexts[start].deck) {
            end++;
        }
        const Deck *deck = extraction->decks->pdata[contexts[start].deck];
        deck_writer_copy_losses(file.writer, deck);
        if (!repacker_add(repacker, deck, contexts + start, end - start, error)) {
            return false;
        }
    }
    return repacker_finish(repacker, error) && deck_file_commit(&file, size, error);
}

// Returns the list's entries; free them with g_free. A variant answers only what nothing else does, so where
// there is no room for another, the last can take the loans.
static const Entry **add_loans(Context *context, Session *session, EntryList loans)
{
    if (session->variant_count < SESSION_MAX_VARIANTS) {
        context->variants[session->variant_count] = (EntryList){0};
        session->variants[session->variant_count++] = (Variant){.label = "answers lent by other contexts"};
    }
    EntryList *last = &context->variants[session->variant_count - 1];
    const Entry **entries = g_new(const Entry *, last->count + loans.count);
    for (size_t i = 0; i < last->count + loans.count; i++) {
        entries[i] = i < last->count ? last->entries[i] : loans.entries[i - last->count];
    }
    *last = (EntryList){entries, last->count + loans.count};
    return entries;
}

bool deck_extract_with_loans(DeckReader *reader, const Deck *deck, uint32_t number, EntryList loans,
                             const char *path, Statics *statics, Error *error)
{
    const Context *stored = deck_read_context(reader, deck, number, true, error);
    g_auto(DeckFile) file = {0};
    if (!stored || !deck_file_open(&file, path, error)) {
        return false;
    }
    Session session = session_for_selection(stored->session);
    Context context = *stored;
    context.session = &session;
    const Entry **joined = loans.count > 0 ? add_loans(&context, &session, loans) : NULL;
    statics_add_context(statics, &context);
    deck_writer_set_session(file.writer, &session);
    bool written = deck_writer_add(file.writer, &context, error) && deck_file_commit(&file, NULL, error);
    g_free((void *)joined);
    free((void *)session.settings);
    return written;
}
