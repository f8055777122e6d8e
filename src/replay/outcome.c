#include "replay/outcome.h"

#include <glib.h>

const char *const verdict_names[VERDICT_COUNT] = {"compiled", "missing", "failed", "crashed", "timed_out"};

void outcome_digest(uint64_t digests[PART_COUNT], const Bytes parts[PART_COUNT], Ending ending,
                    uint32_t jit_status)
{
    for (size_t part = 0; part < PART_COUNT; part++) {
        digests[part] = XXH3_64bits(parts[part].data, parts[part].size);
    }
    digests[PART_CODE] += (uint64_t)ending << 32 | jit_status;
}

uint32_t outcome_differing_parts(const uint64_t one[PART_COUNT], const uint64_t other[PART_COUNT])
{
    uint32_t parts = 0;
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        parts |= (uint32_t)(one[part] != other[part]) << part;
    }
    return parts;
}

char *outcome_name_parts(uint32_t parts)
{
    GString *names = g_string_new(NULL);
    for (size_t part = 0; part < COMPARED_PART_COUNT; part++) {
        if (parts >> part & 1) {
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", part_names[part]);
        }
    }
    return g_string_free(names, FALSE);
}

void outcome_write(const Outcome *outcome, Buffer *bytes)
{
    buffer_put(bytes, &outcome->figures, sizeof outcome->figures);
    buffer_put_text(bytes, outcome->detail);
    buffer_put_text(bytes, outcome->printed);
    for (size_t part = 0; part < PART_COUNT; part++) {
        buffer_put_bytes(bytes, outcome->parts[part]);
    }
    buffer_put_bytes(bytes, outcome->recorded_metrics);
}

bool outcome_read(Outcome *outcome, Cursor *cursor)
{
    Bytes figures = cursor_take(cursor, sizeof outcome->figures);
    if (cursor->failed) {
        return false;
    }
    memcpy(&outcome->figures, figures.data, figures.size);
    outcome->detail = cursor_text(cursor);
    outcome->printed = cursor_text(cursor);
    for (size_t part = 0; part < PART_COUNT; part++) {
        outcome->parts[part] = cursor_bytes(cursor);
    }
    outcome->recorded_metrics = cursor_bytes(cursor);
    return !cursor->failed && outcome->figures.verdict < VERDICT_COUNT;
}

static Bytes copy_bytes(Bytes bytes, Arena *arena)
{
    return (Bytes){.data = bytes.size ? arena_copy(arena, bytes.data, bytes.size) : NULL, .size = bytes.size};
}

const Outcome *outcome_keep(const Outcome *outcome, Arena *arena)
{
    Outcome *copy = arena_copy(arena, outcome, sizeof *outcome);
    copy->detail = *outcome->detail ? arena_copy(arena, outcome->detail, strlen(outcome->detail)) : "";
    copy->printed = *outcome->printed ? arena_copy(arena, outcome->printed, strlen(outcome->printed)) : "";
    for (size_t part = 0; part < PART_COUNT; part++) {
        copy->parts[part] = copy_bytes(outcome->parts[part], arena);
    }
    copy->recorded_metrics = copy_bytes(outcome->recorded_metrics, arena);
    return copy;
}
