#include "deck/word_reader.h"

// Entries are copied in pieces of this size, so each has room for one after it.
enum {
    PIECE = 64
};

const Entry *word_reader_start(WordReader *reader, Cursor *columns, size_t call_count, Arena *arena)
{
    reader->columns = columns;
    reader->arena = arena;
    reader->decoded_size = reader->previous_handle = reader->handles.count = 0;
    VECTOR_PUSH(&reader->handles, 0);
    for (size_t call = 0; call < call_count; call++) {
        reader->shapes[call].count = 0;
    }
    memset(reader->newest, 0, sizeof reader->newest);
    VECTOR_RESERVE(&reader->sources, first_column_of(call_count));
    memset(reader->sources.items, 0, first_column_of(call_count) * sizeof(Source));
    Entry *empty = arena_zeroed(arena, PIECE);
    empty->size = sizeof *empty;
    return empty;
}

void word_reader_free(WordReader *reader)
{
    for (size_t call = 0; call < ENTRY_MAX_CALLS; call++) {
        free(reader->shapes[call].items);
    }
    free(reader->sources.items);
    free(reader->handles.items);
}

// NULL where it is damaged.
static const Shape *read_shape(WordReader *reader, uint32_t call)
{
    size_t known = reader->shapes[call].count;
    Cursor *numbers = &reader->columns[first_column_of(call) + CALL_COLUMN_SHAPE];
    size_t number = cursor_number_up_to(numbers, known);
    bool failed = numbers->failed;
    if (number == known) {
        Cursor *cursor = &reader->columns[COLUMN_SHAPES];
        uint64_t header = cursor_number(cursor);
        Bytes kinds = cursor_bytes(cursor);
        failed |= cursor->failed || kinds.size > ENTRY_MAX_WORDS || header >> 1 > kinds.size;
        for (size_t i = 0; i < kinds.size; i++) {
            failed |= kinds.data[i] >= WORD_KIND_COUNT || (kinds.data[i] == WORD_BYTES && i < header >> 1);
        }
        VECTOR_PUSH(&reader->shapes[call],
                    (Shape){kinds.data, (uint32_t)kinds.size, (uint32_t)(header >> 1), header & 1});
    }
    return failed ? NULL : &reader->shapes[call].items[number];
}

// Room for an entry that is not yet taken, or NULL where the segment is too large.
static Entry *find_room(WordReader *reader, size_t size)
{
    return word_reader_take_room(reader, size) ? arena_peek(reader->arena, size + PIECE) : NULL;
}

// These two give the entry with its template's words and no strings.
static Entry *copy_template(WordReader *reader, const Entry *template)
{
    size_t size = entry_size_before_strings(template->word_count);
    Entry *entry = find_room(reader, size);
    if (entry) {
        for (size_t done = 0; done < size; done += PIECE) {
            __builtin_prefetch((uint8_t *)entry + done + 8 * PIECE, 1);
            memmove((uint8_t *)entry + done, (const uint8_t *)template + done, PIECE);
        }
        entry->size = (uint32_t)size;
    }
    return entry;
}

static Entry *reshape_template(WordReader *reader, const Entry *template, uint32_t call)
{
    const Shape *shape = read_shape(reader, call);
    size_t size = shape ? entry_size_before_strings(shape->word_count) : 0;
    Entry *entry = shape ? find_room(reader, size) : NULL;
    if (!entry) {
        return NULL;
    }
    entry_start(entry, shape->word_count, shape->key_count, call, shape->threw);
    size_t common = template->word_count < shape->word_count ? template->word_count : shape->word_count;
    const uint8_t *kinds = entry_kinds(template);
    for (size_t i = 0; i < common; i++) {
        entry->words[i] = pick(kinds[i] == shape->kinds[i], template->words[i], 0);
    }
    memset(entry->words + common, 0, (shape->word_count - common) * sizeof *entry->words);
    if (shape->word_count > 0) {
        memcpy(entry->words + shape->word_count, shape->kinds, shape->word_count);
    }
    return entry;
}

// The entry whose words are being read.
typedef struct {
    const Entry *const *history;
    size_t index;
    uint64_t *words;
    const uint8_t *kinds;
    Cursor *columns;
    Source *sources;
    bool failed;
} Making;

ALWAYS_INLINE uint64_t read_copy(Making *making, size_t column, uint64_t value, uint8_t kind)
{
    Source *last = &making->sources[column];
    if (value) {
        *last = (Source){(uint32_t)column_number(&making->columns[column]), (uint32_t)value - 1};
    }
    Source source = *last;
    const Entry *from = source.back <= making->index ? making->history[making->index - source.back] : NULL;
    if (!from || source.position >= from->word_count) {
        making->failed = true;
        return 0;
    }
    return copied_word(from, source.position, kind);
}

// There must be room for one more handle.
ALWAYS_INLINE uint64_t read_handle(WordReader *reader, Making *making, Cursor *input, Tagged code,
                                   uint8_t kind)
{
    uint64_t bias = kind == WORD_CLASS_CONTEXT;
    if (code.tag == HANDLE_KNOWN) {
        bool exists = code.value < reader->handles.count;
        making->failed |= !exists;
        return exists && code.value ? reader->handles.items[code.value] + bias : 0;
    }
    uint64_t *newest = &reader->newest[handle_family(kind)];
    *newest = code.value == STEP_TOO_FAR
                  ? cursor_fixed64(input)
                  : handle_after_step(pick(code.tag == HANDLE_FROM_NEWEST, *newest, reader->previous_handle),
                                      code.value);
    return (reader->handles.items[reader->handles.count++] = *newest) + bias;
}

ALWAYS_INLINE void read_word(WordReader *reader, Making *making, size_t position)
{
    uint8_t kind = making->kinds[position];
    size_t column = word_column(position, kind);
    Cursor *input = &making->columns[column];
    Tagged code = column_tagged(input);
    uint64_t word;
    if (code.tag == WORD_COPIED) {
        word = read_copy(making, column, code.value, kind);
    } else if (kind < WORD_ADDRESS) {
        word = pick(code.tag == NUMBER_PLAIN, code.value, making->words[position] + unzigzag(code.value));
        making->failed |= code.tag > NUMBER_FROM_TEMPLATE;
    } else {
        word = read_handle(reader, making, input, code, kind);
    }
    making->failed |= input->failed | ((kind == WORD_CLASS_CONTEXT) & (word == 1));
    reader->previous_handle =
        pick((kind >= WORD_ADDRESS) & (word != 0), word_handle(kind, word), reader->previous_handle);
    making->words[position] = word;
}

// Gives the whole entry, which may have moved.
static Entry *add_strings(WordReader *reader, Entry *entry, const Entry *template, const uint8_t *mask)
{
    Cursor *input = &reader->columns[first_column_of(entry->call) + CALL_COLUMN_STRINGS];
    const uint8_t *kinds = entry_kinds(entry);
    size_t room = 0;
    for (size_t i = entry->key_count; i < entry->word_count; i++) {
        uint64_t word = pick(kinds[i] == WORD_BYTES, entry->words[i], 0);
        room += entry_string_room(word < ENTRY_MAX_SIZE ? word : ENTRY_MAX_SIZE);
    }
    if (!word_reader_take_room(reader, room)) {
        return NULL;
    }
    Entry *whole = arena_peek(reader->arena, entry->size + room + PIECE);
    if (whole != entry) {
        memcpy(whole, entry, entry->size);
    }
    StringFinder in_template = string_finder(template);
    for (size_t i = entry->key_count; room > 0; i++) {
        uint64_t word = entry->words[i];
        if (kinds[i] != WORD_BYTES || word == 0) {
            continue;
        }
        const uint8_t *data =
            mask[i / 8] >> (i % 8) & 1 ? cursor_take(input, word - 1).data : string_at(&in_template, i);
        if (input->failed) {
            return NULL;
        }
        uint8_t *copy = (uint8_t *)whole + whole->size;
        memset(copy + entry_string_room(word) - 8, 0, 8);
        if (word > 1) {
            memcpy(copy, data, word - 1);
        }
        whole->size += (uint32_t)entry_string_room(word);
        room -= entry_string_room(word);
    }
    return whole;
}

bool word_reader_next(WordReader *reader, const Entry **history, size_t index, uint32_t call,
                      const Entry *template, unsigned reference)
{
    Entry *entry = reference & REFERENCE_HAS_SHAPE ? reshape_template(reader, template, call)
                                                   : copy_template(reader, template);
    if (!entry) {
        return false;
    }
    Cursor *turns = &reader->columns[COLUMN_TURNS];
    entry->turn = reference & REFERENCE_HAS_TURN ? (uint32_t)cursor_number_up_to(turns, UINT32_MAX) : 0;
    if (__builtin_expect(entry->call != call, false)) {
        entry->call = call & (ENTRY_MAX_CALLS - 1); // the template was entry 0
    }
    history[index] = entry;

    size_t count = entry->word_count;
    size_t first_column = first_column_of(call);
    Making making = {history,
                     index,
                     entry->words,
                     entry_kinds(entry),
                     reader->columns + first_column,
                     reader->sources.items + first_column,
                     turns->failed};
    Cursor *masks = &making.columns[CALL_COLUMN_MASK];
    const uint8_t *mask = masks->next;
    if (cursor_left(masks) < (count + 7) / 8) {
        return false;
    }
    masks->next += (count + 7) / 8;
    VECTOR_RESERVE(&reader->handles, count);
    bool has_strings = entry_strings(template).size > 0;
    for (size_t start = 0; start < count; start += 64) {
        uint64_t bits;
        memcpy(&bits, mask + start / 8, sizeof bits);
        for (bits &= count - start < 64 ? ((uint64_t)1 << (count - start)) - 1 : UINT64_MAX; bits;
             bits &= bits - 1) {
            size_t position = start + (size_t)__builtin_ctzll(bits);
            read_word(reader, &making, position);
            has_strings |= making.kinds[position] == WORD_BYTES;
        }
    }
    entry = making.failed ? NULL : has_strings ? add_strings(reader, entry, template, mask) : entry;
    history[index] = entry ? arena_take(reader->arena, entry->size) : NULL;
    return entry != NULL;
}
