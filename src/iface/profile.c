#include "iface/profile.h"

#include "iface/codec.h"

// A kind holds its values' type in bits 0-3, any extra alignment in bits 4-5, and its meaning above.
enum {
    VALUES_NONE,
    VALUES_32_BIT,
    VALUES_64_BIT,
    VALUES_CLASS,
    VALUES_METHOD,
    VALUES_MASK = 0xf,
    ALIGNMENT_SHIFT = 4,
    MEANING_SHIFT = 6,
    LAST_UNKNOWN_HANDLE = 33, // small numbers stand for types that the runtime does not reveal
    MAX_PROFILE_SIZE = 1 << 28,
};

static size_t value_size(uint32_t kind, size_t pointer_size)
{
    const size_t sizes[] = {0, 4, 8, pointer_size, pointer_size};
    return (kind & VALUES_MASK) < COUNT_OF(sizes) ? sizes[kind & VALUES_MASK] : 0;
}

size_t profile_value_count(const ProfileItem *item)
{
    return value_size(item->kind, sizeof(void *)) ? item->count : 0;
}

bool profile_holds_handles(uint32_t kind)
{
    return (kind & VALUES_MASK) == VALUES_CLASS || (kind & VALUES_MASK) == VALUES_METHOD;
}

const char *profile_kind_name(uint32_t kind)
{
    bool of_methods = (kind & VALUES_MASK) == VALUES_METHOD;
    const char *const names[] = {
        NULL,
        "block counts",
        "histogram totals",
        of_methods ? "method histograms" : "class histograms",
        "version",
        "number of runs",
        "edge counts",
        of_methods ? "likely methods" : "likely classes",
        "value histogram totals",
        "value histograms",
    };
    return kind >> MEANING_SHIFT < COUNT_OF(names) ? names[kind >> MEANING_SHIFT] : NULL;
}

uint64_t profile_lay_out(ProfileItem *items, size_t count, uint64_t start, size_t pointer_size)
{
    for (ProfileItem *item = items; item < items + count; item++) {
        size_t size = value_size(item->kind, pointer_size);
        const size_t alignments[] = {size ? size : 1, 4, 8, pointer_size};
        item->offset = align_up(start, alignments[item->kind >> ALIGNMENT_SHIFT & 3]);
        start = item->offset + size * item->count;
    }
    return start;
}

void profile_encode(Draft *draft, const uint64_t *arguments)
{
    const ProfileItem *items = *(const ProfileItem **)frame_pointer(arguments[0]);
    const uint8_t *data = *(const uint8_t **)frame_pointer(arguments[2]);
    uint32_t count = items && data ? *(const uint32_t *)frame_pointer(arguments[1]) : 0;
    draft_put(draft, WORD_NUMBER, count);
    for (uint32_t i = 0; i < count; i++) {
        const ProfileItem *item = &items[i];
        const uint64_t fields[] = {item->offset, item->kind, (uint32_t)item->il_offset, item->count,
                                   item->other};
        for (size_t field = 0; field < COUNT_OF(fields); field++) {
            draft_put(draft, WORD_NUMBER, fields[field]);
        }
        size_t size = value_size(item->kind, sizeof(void *));
        uint32_t type = item->kind & VALUES_MASK;
        for (size_t j = 0; j < profile_value_count(item); j++) {
            // One load, because running code writes here meanwhile.
            const uint8_t *place = data + item->offset + j * size;
            uint64_t value = size == 4 ? load_word(place, 4) : load_word(place, 8);
            bool is_handle = type >= VALUES_CLASS && value > LAST_UNKNOWN_HANDLE;
            draft_put(draft,
                      !is_handle             ? WORD_NUMBER
                      : type == VALUES_CLASS ? WORD_CLASS
                                             : WORD_METHOD,
                      value);
        }
    }
}

// Reads the items, stores their values where `data` is given, and returns the size of the buffer.
static size_t read_items(EntryCursor *cursor, ProfileItem *items, size_t count, uint8_t *data)
{
    size_t end = 0;
    for (ProfileItem *item = items; item < items + count && !cursor->failed; item++) {
        item->offset = entry_next_word(cursor);
        item->kind = (uint32_t)entry_next_word(cursor);
        item->il_offset = (int32_t)entry_next_word(cursor);
        item->count = (uint32_t)entry_next_word(cursor);
        item->other = (uint32_t)entry_next_word(cursor);
        cursor->failed |= item->offset > MAX_PROFILE_SIZE;
        size_t size = value_size(item->kind, sizeof(void *));
        for (size_t j = 0; j < profile_value_count(item) && !cursor->failed; j++) {
            uint64_t value = entry_next_word(cursor);
            size_t start = item->offset + j * size;
            end = start + size > end ? start + size : end;
            if (data) {
                memcpy(data + start, &value, size);
            }
        }
    }
    return end;
}

void profile_decode(EntryCursor *cursor, const uint64_t *arguments, Arena *arena)
{
    uint64_t count = entry_next_word(cursor);
    cursor->failed |= count > cursor->entry->word_count;
    ProfileItem *items = NULL;
    uint8_t *data = NULL;
    if (count > 0 && !cursor->failed) {
        items = arena_take(arena, count * sizeof *items);
        EntryCursor measuring = *cursor;
        size_t size = read_items(&measuring, items, count, NULL);
        data = measuring.failed ? NULL : arena_zeroed(arena, size);
        read_items(cursor, items, count, data);
    }
    *(ProfileItem **)frame_pointer(arguments[0]) = items;
    *(uint32_t *)frame_pointer(arguments[1]) = (uint32_t)count;
    *(uint8_t **)frame_pointer(arguments[2]) = data;
}
