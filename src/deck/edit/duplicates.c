#include "deck/edit/duplicates.h"

// Keeping a duplicate is harmless, so the search may end early.
enum {
    MOST_RIVALS = 256
};

static bool covers(const Candidate *richer, const Candidate *poorer)
{
    return !richer->is_dropped && memcmp(&richer->id, &poorer->id, sizeof richer->id) == 0 &&
           (!poorer->result || poorer->result == richer->result) &&
           (!poorer->variants || poorer->variants == richer->variants);
}

void duplicates_add(Duplicates *duplicates, const ContextHead *head, uint64_t result, uint64_t variants)
{
    const uint64_t outcome[] = {head->ending, head->jit_status, head->tier, head->code_bytes};
    Candidate added = {head->id, result, variants};
    added.id.words[0] ^= hash_words(0, outcome, COUNT_OF(outcome));
    uint64_t *latest = word_map_slot(&duplicates->latest, added.id.words[0] | 1);
    added.rival = (uint32_t)*latest;
    uint32_t next = added.rival;
    for (int tried = 0; next && tried < MOST_RIVALS && !added.is_dropped; tried++) {
        Candidate *rival = &duplicates->candidates.items[next - 1];
        if (covers(rival, &added)) {
            added.is_dropped = true;
            duplicates->dropped++;
        } else if (!rival->is_dropped && covers(&added, rival)) {
            rival->is_dropped = true;
            duplicates->dropped++;
        }
        next = rival->rival;
    }
    VECTOR_PUSH(&duplicates->candidates, added);
    *latest = added.is_dropped ? *latest : duplicates->candidates.count;
}

void duplicates_free(Duplicates *duplicates)
{
    free(duplicates->candidates.items);
    word_map_free(&duplicates->latest);
}
