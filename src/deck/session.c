#include "deck/session.h"

#include "deck/optional_field.h"

// Decks store these tags, in ascending order.
enum {
    SESSION_FIELD_PROCESS = 1,
    SESSION_FIRST_UNKNOWN_FIELD,
};

static void write_optional_fields(const Session *session, Buffer *bytes)
{
    if (session->process_id) {
        Buffer value = {0};
        buffer_put_number(&value, session->process_id);
        buffer_put_text(&value, session->program_name);
        buffer_put_number(&value, session->start_unix_microseconds);
        buffer_put_number(&value, session->start_clock_nanoseconds);
        optional_field_write(bytes,
                             (OptionalField){.tag = SESSION_FIELD_PROCESS, .value = buffer_bytes(&value)});
        buffer_free(&value);
    }
    buffer_put(bytes, session->unknown_fields.data, session->unknown_fields.size);
}

static void read_optional_fields(Session *session, Cursor *cursor)
{
    uint64_t previous_tag = 0;
    const uint8_t *first_unknown = cursor->next;
    for (OptionalField field; optional_field_read(cursor, &field); previous_tag = field.tag) {
        Cursor value = cursor_over(field.value);
        if (field.tag == SESSION_FIELD_PROCESS) {
            session->process_id = (uint32_t)cursor_number_up_to(&value, UINT32_MAX);
            session->program_name = cursor_text(&value);
            session->start_unix_microseconds = cursor_number(&value);
            session->start_clock_nanoseconds = cursor_number(&value);
            value.failed |= session->process_id == 0;
        }
        if (field.tag < SESSION_FIRST_UNKNOWN_FIELD) {
            first_unknown = cursor->next;
        }
        cursor->failed |= value.failed || field.tag <= previous_tag;
    }
    session->unknown_fields = (Bytes){.data = first_unknown, .size = (size_t)(cursor->end - first_unknown)};
}

size_t session_find_variant(const Session *session, uint64_t configuration)
{
    for (size_t i = session->variant_count; i-- > 0;) {
        if (session->variants[i].configuration == configuration) {
            return i;
        }
    }
    return SIZE_MAX;
}

void session_write(const Session *session, Buffer *bytes)
{
    buffer_put_fixed64(bytes, session->process);
    buffer_put_text(bytes, session->jit_path);
    buffer_put_text(bytes, session->jit_build_id);
    buffer_put_fixed64(bytes, session->jit_hash);
    buffer_put_number(bytes, session->machine);
    buffer_put_number(bytes, session->target_os);
    buffer_put_number(bytes, session->ahead_of_time);
    buffer_put_number(bytes, session->cut_short);
    buffer_put_number(bytes, settings_count(session->settings));
    for (Settings setting = session->settings; setting && *setting; setting++) {
        buffer_put_text(bytes, *setting);
    }
    buffer_put_number(bytes, session->variant_count);
    for (size_t i = 0; i < session->variant_count; i++) {
        buffer_put_fixed64(bytes, session->variants[i].configuration);
        buffer_put_text(bytes, session->variants[i].label);
    }
    buffer_put_bytes(bytes, session->assemblies);
    write_optional_fields(session, bytes);
}

void session_read(Session *session, Cursor *cursor, Arena *arena)
{
    session->process = cursor_fixed64(cursor);
    session->jit_path = cursor_text(cursor);
    session->jit_build_id = cursor_text(cursor);
    session->jit_hash = cursor_fixed64(cursor);
    session->machine = (uint32_t)cursor_number_up_to(cursor, UINT16_MAX);
    session->target_os = (uint32_t)cursor_number_up_to(cursor, UINT16_MAX);
    session->ahead_of_time = cursor_number_up_to(cursor, 1);
    session->cut_short = cursor_number_up_to(cursor, 1);
    size_t count = cursor_number_up_to(cursor, SESSION_MAX_SETTINGS);
    const char **settings = arena_zeroed(arena, (count + 1) * sizeof *settings);
    for (size_t i = 0; i < count; i++) {
        settings[i] = cursor_text(cursor);
        cursor->failed |= strchr(settings[i], '=') == NULL;
    }
    session->settings = settings;
    session->variant_count = cursor_number_up_to(cursor, SESSION_MAX_VARIANTS);
    for (size_t i = 0; i < session->variant_count; i++) {
        session->variants[i].configuration = cursor_fixed64(cursor);
        session->variants[i].label = cursor_text(cursor);
    }
    session->assemblies = cursor_bytes(cursor);
    cursor->failed |=
        session->assemblies.size > 0 && session->assemblies.data[session->assemblies.size - 1] != 0;
    read_optional_fields(session, cursor);
}
