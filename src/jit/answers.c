#include "jit/answers.h"

#include <pthread.h>

static const Entry of_no_call = {.size = sizeof(Entry), .call = ENTRY_MAX_CALLS + 1};
static const Entry *const nothing_awaited[2] = {&of_no_call};

static void empty_questions(Answers *answers, size_t entry_count)
{
    size_t count = 128;
    while (count < entry_count * 3) {
        count *= 2;
    }
    if (count > answers->capacity) {
        answers->capacity = count;
        answers->questions = memory_resize(answers->questions, count, sizeof *answers->questions);
    }
    memset(answers->questions, 0, count * sizeof *answers->questions);
    answers->mask = count - 1;
}

void answers_clear(Answers *answers, size_t expected_count)
{
    answers->entries.count = answers->links.count = answers->chains.count = 0;
    answers->awaited = nothing_awaited;
    empty_questions(answers, expected_count);
}

void answers_free(Answers *answers)
{
    free(answers->questions);
    free((void *)answers->entries.items);
    free(answers->links.items);
    free(answers->chains.items);
    free((void *)answers->queue.items);
    *answers = (Answers){0};
}

SELDOM static void grow_questions(Answers *answers)
{
    Answers old = *answers;
    answers->questions = NULL;
    answers->capacity = 0;
    empty_questions(answers, answers->entries.count * 2);
    for (size_t i = 0; i <= old.mask; i++) {
        if (old.questions[i].first) {
            *answers_place(answers, entry_key(old.questions[i].first)) = old.questions[i];
        }
    }
    free(old.questions);
}

static void add_later_answer(Answers *answers, Question *question, const Entry *entry)
{
    if (!question->chain) {
        uint32_t first = (uint32_t)answers->links.count;
        VECTOR_PUSH(&answers->links, (AnswerLink){question->first, 0});
        VECTOR_PUSH(&answers->chains, (AnswerChain){first, first, first});
        question->chain = (uint32_t)answers->chains.count;
    }
    AnswerChain *chain = &answers->chains.items[question->chain - 1];
    answers->links.items[chain->last].later = (uint32_t)answers->links.count;
    chain->last = (uint32_t)answers->links.count;
    VECTOR_PUSH(&answers->links, (AnswerLink){entry, 0});
}

static inline void put_answer(Answers *answers, Question *place, const Entry *entry)
{
    if (place->first) {
        add_later_answer(answers, place, entry);
    } else {
        place->first = entry;
    }
}

// Held while any Answers.entries moves, for answers_copy_entries.
static pthread_mutex_t growth_lock = PTHREAD_MUTEX_INITIALIZER;

SELDOM static void grow_entries(Answers *answers)
{
    pthread_mutex_lock(&growth_lock);
    VECTOR_RESERVE(&answers->entries, 1);
    pthread_mutex_unlock(&growth_lock);
}

EntryList answers_copy_entries(const Answers *answers, Arena *arena)
{
    pthread_mutex_lock(&growth_lock);
    size_t count = __atomic_load_n(&answers->entries.count, __ATOMIC_ACQUIRE);
    EntryList copy = {.entries =
                          arena_copy(arena, (const void *)answers->entries.items, count * sizeof(Entry *)),
                      .count = count};
    pthread_mutex_unlock(&growth_lock);
    return copy;
}

Question *answers_add(Answers *answers, Question *place, const Entry *entry)
{
    put_answer(answers, place, entry);
    size_t count = answers->entries.count;
    if (count == answers->entries.capacity) {
        grow_entries(answers);
    }
    answers->entries.items[count] = entry;
    __atomic_store_n(&answers->entries.count, count + 1, __ATOMIC_RELEASE);
    if (answers->entries.count * 2 > answers->mask) {
        grow_questions(answers);
        return answers_place(answers, entry_key(entry));
    }
    return place;
}

static void put_by_key(Answers *answers, const Entry *entry)
{
    put_answer(answers, answers_place(answers, entry_key(entry)), entry);
}

void answers_await(Answers *answers, EntryList list)
{
    answers_clear(answers, list.count);
    VECTOR_RESERVE(&answers->entries, list.count);
    VECTOR_RESERVE(&answers->queue, list.count + 2);
    answers->entries.count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        __builtin_prefetch(list.entries[i]);
    }
    // All answers to a question must be known when it is first asked. One bit stands for several calls.
    uint64_t changing_calls = 0;
    for (size_t i = 0; i < list.count; i++) {
        const Entry *entry = answers->entries.items[i] = list.entries[i];
        changing_calls |= (uint64_t)(entry->turn > 0) << entry->call % 64;
    }
    const Entry **next = answers->queue.items;
    for (size_t i = 0; i < list.count; i++) {
        const Entry *entry = list.entries[i];
        if (changing_calls >> entry->call % 64 & 1) {
            put_by_key(answers, entry);
        } else {
            *next++ = entry;
        }
    }
    next[0] = next[1] = &of_no_call;
    answers->awaited = answers->queue.items;
}

static void stop_awaiting(Answers *answers)
{
    for (; *answers->awaited != &of_no_call; answers->awaited++) {
        put_by_key(answers, *answers->awaited);
    }
}

Question *answers_find_anywhere(Answers *answers, Key key)
{
    Question *question = answers_place(answers, key);
    if (!question->first && entry_has_key(*answers->awaited, key)) {
        question->first = *answers->awaited++;
    } else if (!question->first) {
        stop_awaiting(answers);
        question = answers_find(answers, key);
    }
    return question;
}

const Entry *answers_at_turn(const Answers *answers, const Question *question)
{
    AnswerChain *chain = &answers->chains.items[question->chain - 1];
    uint32_t later = answers->links.items[chain->current].later;
    if (later && answers->links.items[later].entry->turn <= question->asks) {
        chain->current = later;
    }
    return answers->links.items[chain->current].entry;
}

void answers_add_layer(Answers *answers, EntryList layer)
{
    stop_awaiting(answers);
    answers->awaited = nothing_awaited;
    VECTOR_RESERVE(&answers->queue, layer.count);
    const Entry **unanswered = answers->queue.items;
    size_t count = 0;
    for (size_t i = 0; i < layer.count; i++) {
        unanswered[count] = layer.entries[i];
        count += answers->entries.count == 0 || !answers_find(answers, entry_key(layer.entries[i]));
    }
    for (size_t i = 0; i < count; i++) {
        answers_add(answers, answers_place(answers, entry_key(unanswered[i])), unanswered[i]);
    }
}

const Entry *answers_record_at(Answers *answers, Question *place, const Draft *draft, Arena *arena)
{
    const Entry *entry = answers_last(answers, place);
    if (!entry || !draft_has_answer_of(draft, entry)) {
        entry = draft_to_entry(draft, place->asks, arena);
        place = answers_add(answers, place, entry);
    }
    place->asks++;
    return entry;
}
