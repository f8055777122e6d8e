#include "deck/heads.h"

enum {
    HEAD_ID,
    HEAD_NAME,
    HEAD_ASSEMBLY,
    HEAD_TRAITS,
    HEAD_IL_BYTES,
    HEAD_CODE_BYTES,
    HEAD_MICROSECONDS,
    HEAD_ADDRESS,
    // The rest are optional: a segment has a value for each of its contexts, or lacks the column.
    HEAD_START_TIME,
    HEAD_SET_FLAGS,
    HEAD_INHERITED_FLAGS,
    HEAD_VARIANT_FAILURE,
    HEAD_COLUMN_COUNT,
};

// Code is mostly placed just after the previous method's.
static uint64_t expected_address(const ContextHead *previous)
{
    return previous->code_address + align_up(previous->code_bytes, 16);
}

// A compile mostly starts soon after the previous one has ended. Returns 0 if `head` has no start time.
static uint64_t get_end_time(const ContextHead *head)
{
    return head->start_microseconds ? head->start_microseconds + head->microseconds : 0;
}

void heads_write(ColumnWriter *columns, const ContextHead *head, const ContextHead *previous)
{
    buffer_put(column(columns, HEAD_ID), &head->id, sizeof head->id);
    buffer_put_text(column(columns, HEAD_NAME), head->name);
    buffer_put_text(column(columns, HEAD_ASSEMBLY), head->assembly);
    const uint64_t traits[] = {head->tier, head->ending, head->flags, head->jit_status};
    for (size_t i = 0; i < COUNT_OF(traits); i++) {
        buffer_put_number(column(columns, HEAD_TRAITS), traits[i]);
    }
    buffer_put_number(column(columns, HEAD_IL_BYTES), head->il_bytes);
    buffer_put_number(column(columns, HEAD_CODE_BYTES), head->code_bytes);
    buffer_put_number(column(columns, HEAD_MICROSECONDS), head->microseconds);
    buffer_put_number(column(columns, HEAD_ADDRESS), zigzag(head->code_address - expected_address(previous)));
    buffer_put_number(column(columns, HEAD_START_TIME),
                      zigzag(head->start_microseconds - get_end_time(previous)));
    buffer_put_bytes(column(columns, HEAD_SET_FLAGS), head->set_flags);
    buffer_put_bytes(column(columns, HEAD_INHERITED_FLAGS), head->inherited_flags);
    buffer_put_bytes(column(columns, HEAD_VARIANT_FAILURE), head->variant_failure);
}

static uint32_t read_u32(const ColumnReader *columns, size_t number)
{
    return (uint32_t)cursor_number_up_to(column_cursor(columns, number), UINT32_MAX);
}

// `head` holds the previous context's values on entry. `is_present` is indexed by column.
static void read_optional_columns(const ColumnReader *columns, const bool *is_present, ContextHead *head)
{
    if (is_present[HEAD_START_TIME]) {
        head->start_microseconds =
            get_end_time(head) + unzigzag(cursor_number(column_cursor(columns, HEAD_START_TIME)));
    }
    if (is_present[HEAD_SET_FLAGS]) {
        head->set_flags = cursor_bytes(column_cursor(columns, HEAD_SET_FLAGS));
    }
    if (is_present[HEAD_INHERITED_FLAGS]) {
        Cursor *inherited = column_cursor(columns, HEAD_INHERITED_FLAGS);
        head->inherited_flags = cursor_bytes(inherited);
        inherited->failed |= head->inherited_flags.size % sizeof(uint64_t) != 0;
    }
    if (is_present[HEAD_VARIANT_FAILURE]) {
        head->variant_failure = cursor_bytes(column_cursor(columns, HEAD_VARIANT_FAILURE));
    }
}

bool heads_read(HeadReader *reader, const Payload *payload, Error *error)
{
    const ColumnReader *columns = &reader->columns;
    reader->heads.count = 0;
    if (!column_reader_open(&reader->columns, payload, error)) {
        return false;
    }
    column_reader_skip_from(&reader->columns, HEAD_COLUMN_COUNT);
    bool is_present[HEAD_COLUMN_COUNT];
    for (size_t number = 0; number < HEAD_COLUMN_COUNT; number++) {
        is_present[number] = cursor_left(column_cursor(columns, number)) > 0;
    }
    Cursor *ids = column_cursor(columns, HEAD_ID);
    Cursor *traits = column_cursor(columns, HEAD_TRAITS);
    ContextHead head = {0};
    while (cursor_left(ids) >= sizeof head.id && reader->heads.count < DECK_MAX_SEGMENT_CONTEXTS) {
        read_optional_columns(columns, is_present, &head);
        head.code_address =
            expected_address(&head) + unzigzag(cursor_number(column_cursor(columns, HEAD_ADDRESS)));
        memcpy(&head.id, cursor_take(ids, sizeof head.id).data, sizeof head.id);
        head.name = cursor_text(column_cursor(columns, HEAD_NAME));
        head.assembly = cursor_text(column_cursor(columns, HEAD_ASSEMBLY));
        head.tier = (Tier)cursor_number_up_to(traits, TIER_COUNT - 1);
        head.ending = (Ending)cursor_number_up_to(traits, ENDING_COUNT - 1);
        head.flags = (uint32_t)cursor_number_up_to(traits, CONTEXT_ALL_FLAGS);
        head.jit_status = read_u32(columns, HEAD_TRAITS);
        head.il_bytes = read_u32(columns, HEAD_IL_BYTES);
        head.code_bytes = read_u32(columns, HEAD_CODE_BYTES);
        head.microseconds = read_u32(columns, HEAD_MICROSECONDS);
        VECTOR_PUSH(&reader->heads, head);
    }
    return column_reader_is_spent(columns) || FAIL(error, "damaged: a segment's heads are malformed");
}

void head_reader_free(HeadReader *reader)
{
    column_reader_free(&reader->columns);
    free(reader->heads.items);
}

// Each part has a column of sizes and one of bytes.
void results_write(ColumnWriter *columns, const Context *context)
{
    for (size_t part = 0; part < PART_COUNT; part++) {
        buffer_put_number(column(columns, 2 * part), context->parts[part].size);
        buffer_put(column(columns, 2 * part + 1), context->parts[part].data, context->parts[part].size);
    }
}

bool results_read(ResultReader *reader, const Payload *payload, size_t context_count, Error *error)
{
    reader->parts.count = 0;
    if (!column_reader_open(&reader->columns, payload, error)) {
        return false;
    }
    column_reader_skip_from(&reader->columns, 2 * (size_t)PART_COUNT);
    for (size_t i = 0; i < context_count * PART_COUNT; i++) {
        size_t size = cursor_number(column_cursor(&reader->columns, 2 * (i % PART_COUNT)));
        Bytes part = cursor_take(column_cursor(&reader->columns, 2 * (i % PART_COUNT) + 1), size);
        VECTOR_PUSH(&reader->parts, part);
    }
    return column_reader_is_spent(&reader->columns) ||
           FAIL(error, "damaged: a segment's results are malformed");
}

void result_reader_free(ResultReader *reader)
{
    column_reader_free(&reader->columns);
    free(reader->parts.items);
}
