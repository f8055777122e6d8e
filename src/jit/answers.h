// Entries by key: what one compile asked, or may be asked. A question has several answers where they changed.
#pragma once

#include "base/hash.h"
#include "base/inline.h"
#include "iface/codec.h"

typedef struct {
    const Entry *first; // NULL for a free place
    uint32_t asks;
    uint32_t chain; // 0 where there is one answer, else 1 + an index into Answers.chains
} Question;

typedef struct {
    const Entry *entry;
    uint32_t later; // an index into Answers.links, or 0 for the last answer to a question
} AnswerLink;

// The answers to a question that has several, as indexes into Answers.links.
typedef struct {
    uint32_t first;
    uint32_t last;
    uint32_t current;
} AnswerChain;

typedef struct {
    Question *questions;
    size_t mask; // 1 less than the places in use
    // Answers that are not among the questions yet, in the order in which they should be asked for. An entry
    // of no call ends them, and one more pointer may be read after it.
    const Entry *const *awaited;
    VECTOR(const Entry *) entries; // in the order of adding
    VECTOR(AnswerLink) links;
    VECTOR(AnswerChain) chains;
    VECTOR(const Entry *) queue;
    size_t capacity;
} Answers;

typedef struct {
    uint32_t call;
    const uint64_t *words;
    size_t count;
    uint32_t hash;
} Key;

ALWAYS_INLINE uint32_t key_hash(uint64_t sum)
{
    return (uint32_t)(sum * 0x9e3779b97f4a7c15U >> 32);
}

ALWAYS_INLINE Key key_of(uint32_t call, const uint64_t *words, size_t count)
{
    uint64_t sum = call;
    for (size_t i = 0; i < count; i++) {
        sum = key_sum_step(sum, words[i]);
    }
    return (Key){call, words, count, key_hash(sum)};
}

static inline Key entry_key(const Entry *entry)
{
    return key_of(entry->call, entry->words, entry->key_count);
}

static inline Key draft_key(const Draft *draft)
{
    return key_of(draft->call, draft->words, draft->key_count);
}

ALWAYS_INLINE bool entry_has_key(const Entry *entry, Key key)
{
    if (__builtin_expect(entry_difference_from(entry, key.call, key.count) != 0, false)) {
        return false;
    }
    uint64_t difference = 0;
    for (size_t i = 0; i < key.count; i++) {
        difference |= entry->words[i] ^ key.words[i];
    }
    return difference == 0;
}

// This or answers_await must come before any other use.
void answers_clear(Answers *answers, size_t expected_count);
void answers_free(Answers *answers);

// Returns the entries so far, in a list that is allocated from `arena`. Another thread may be adding more.
EntryList answers_copy_entries(const Answers *answers, Arena *arena);

// The key's question, or the free place for it. It holds until the next addition.
ALWAYS_INLINE Question *answers_place(const Answers *answers, Key key)
{
    for (size_t index = key.hash;; index++) {
        Question *question = &answers->questions[index & answers->mask];
        if (!question->first || __builtin_expect(entry_has_key(question->first, key), true)) {
            return question;
        }
    }
}

// NULL where there is none. Awaited answers are not seen.
static inline Question *answers_find(const Answers *answers, Key key)
{
    Question *question = answers_place(answers, key);
    return question->first ? question : NULL;
}

// Starts afresh with these entries. Most are only awaited: a JIT tends to ask in the recorded order.
void answers_await(Answers *answers, EntryList list);

// answers_place for an unrolled call's question.
ALWAYS_INLINE Question *answers_place_of_call(const Answers *answers, const Call *call, const Frame frame)
{
    Encoder key = codec_sum_key(call, frame);
    for (size_t index = key_hash(key.outcome);; index++) {
        Question *question = &answers->questions[index & answers->mask];
        if (!question->first ||
            __builtin_expect(codec_has_key(question->first, key.count, call, frame), true)) {
            return question;
        }
    }
}

// answers_find for an unrolled call's question, but the next awaited answer is seen too. Whether a question
// is new cannot be predicted, so no branch depends on it.
ALWAYS_INLINE Question *answers_find_in_order(Answers *answers, const Call *call, const Frame frame)
{
    Encoder key = codec_sum_key(call, frame);
    for (size_t index = key_hash(key.outcome);; index++) {
        Question *question = &answers->questions[index & answers->mask];
        bool is_new = !question->first;
        const Entry *entry =
            frame_pointer(pick(is_new, (uintptr_t)*answers->awaited, (uintptr_t)question->first));
        if (__builtin_expect(codec_has_key(entry, key.count, call, frame), true)) {
            question->first = entry;
            answers->awaited += is_new;
            __builtin_prefetch(answers->awaited[1]);
            __builtin_prefetch((const void *)((uintptr_t)answers->awaited[1] + CACHE_LINE_SIZE));
            return question;
        }
        if (is_new) {
            return NULL;
        }
    }
}

// answers_find, but every awaited answer is seen too.
Question *answers_find_anywhere(Answers *answers, Key key);

// The answer that was given at the question's next turn, or else the last.
const Entry *answers_at_turn(const Answers *answers, const Question *question);

// Gives that answer, and counts one more asking.
ALWAYS_INLINE const Entry *answers_ask(const Answers *answers, Question *question)
{
    const Entry *entry =
        __builtin_expect(question->chain, 0) ? answers_at_turn(answers, question) : question->first;
    question->asks++;
    return entry;
}

static inline const Entry *answers_last(const Answers *answers, const Question *question)
{
    return question->chain ? answers->links.items[answers->chains.items[question->chain - 1].last].entry
                           : question->first;
}

// Steps through a question's answers. The entry is NULL after the last.
static inline AnswerLink answers_first_link(const Answers *answers, const Question *question)
{
    return question->chain ? answers->links.items[answers->chains.items[question->chain - 1].first]
                           : (AnswerLink){question->first, 0};
}

static inline AnswerLink answers_next_link(const Answers *answers, AnswerLink link)
{
    return link.later ? answers->links.items[link.later] : (AnswerLink){0};
}

// `place` is what answers_place gave for the entry's key. Gives where the question is now.
Question *answers_add(Answers *answers, Question *place, const Entry *entry);

// Adds the entries whose questions have no answer yet.
void answers_add_layer(Answers *answers, EntryList layer);

// Counts one more asking of the draft's question, and adds its answer where that is new or has changed.
// `place` is as for answers_add.
const Entry *answers_record_at(Answers *answers, Question *place, const Draft *draft, Arena *arena);

static inline const Entry *answers_record(Answers *answers, const Draft *draft, Arena *arena)
{
    return answers_record_at(answers, answers_place(answers, draft_key(draft)), draft, arena);
}

static inline EntryList answers_list(const Answers *answers)
{
    return (EntryList){answers->entries.items, answers->entries.count};
}
