// Looking answers up, whatever the order of the questions.
#include "jit/answers.h"

#include "scratch.h"

enum {
    QUESTION_COUNT = 3000,
    CALL_COUNT = 100,
    CHANGING = 1234, // the question whose answer changes at its third asking
};

static const Entry *make_entry(uint64_t question, uint64_t answer, uint32_t turn, Arena *arena)
{
    Draft draft = {.call = (uint32_t)(question % CALL_COUNT), .key_count = 1};
    draft_put(&draft, WORD_NUMBER, question);
    draft_put(&draft, WORD_NUMBER, answer);
    const Entry *entry = draft_to_entry(&draft, turn, arena);
    draft_free(&draft);
    return entry;
}

static EntryList record(Arena *arena)
{
    const Entry **entries = arena_take(arena, (QUESTION_COUNT + 1) * sizeof *entries);
    for (uint64_t question = 0; question < QUESTION_COUNT; question++) {
        entries[question] = make_entry(question, 2 * question, 0, arena);
    }
    entries[QUESTION_COUNT] = make_entry(CHANGING, 1, 2, arena);
    return (EntryList){entries, QUESTION_COUNT + 1};
}

// UINT64_MAX for a miss.
static uint64_t ask(Answers *answers, uint64_t question)
{
    Question *found = answers_find_anywhere(answers, key_of((uint32_t)(question % CALL_COUNT), &question, 1));
    return found ? answers_ask(answers, found)->words[1] : UINT64_MAX;
}

static void the_order_of_asking_changes_no_answer(void **state)
{
    (void)state;
    Arena arena = {0};
    Answers answers = {0};
    EntryList list = record(&arena);
    for (uint64_t in_order = 0; in_order <= QUESTION_COUNT; in_order += QUESTION_COUNT / 4) {
        answers_await(&answers, list);
        for (uint64_t asking = 0; asking < 4; asking++) {
            for (uint64_t i = 0; i < QUESTION_COUNT; i++) {
                uint64_t question = i < in_order ? i : QUESTION_COUNT - 1 - (i - in_order);
                assert_int_equal(ask(&answers, question),
                                 question == CHANGING && asking >= 2 ? 1 : 2 * question);
            }
        }
        assert_int_equal(ask(&answers, QUESTION_COUNT), UINT64_MAX);
    }
    answers_free(&answers);
    arena_free(&arena);
}

static void a_later_layer_only_fills_gaps(void **state)
{
    (void)state;
    Arena arena = {0};
    Answers answers = {0};
    const Entry *own[] = {make_entry(5, 77, 0, &arena), make_entry(CHANGING + 1, 78, 0, &arena)};
    answers_await(&answers, (EntryList){own, COUNT_OF(own)});
    answers_add_layer(&answers, record(&arena));
    const uint64_t expected[] = {2 * CHANGING, 2 * CHANGING, 1, 1};
    for (size_t asking = 0; asking < COUNT_OF(expected); asking++) {
        assert_int_equal(ask(&answers, 5), 77);
        assert_int_equal(ask(&answers, CHANGING + 1), 78);
        assert_int_equal(ask(&answers, 6), 12);
        assert_int_equal(ask(&answers, CHANGING), expected[asking]);
    }
    answers_free(&answers);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_asking_changes_no_answer),
        cmocka_unit_test(a_later_layer_only_fills_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
