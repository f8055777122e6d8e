#include "deck/entry_writer.h"

#include "deck/columns.h"
#include "deck/entry_model.h"
#include "deck/entry_order.h"
#include "deck/naming_set.h"

static const Entry empty_entry = {.size = sizeof(Entry)};

enum {
    SEEN_COUNT = 1 << 12,
    LEAST_WORDS_FOR_SUBJECT = 7,
};

// What precedes the writer's copy of an entry.
typedef struct {
    uint32_t number;
    bool lacks_naming;
} Label;

// Where an entry is looked up.
typedef struct {
    uint64_t content;
    uint64_t subject;
} Keys;

struct EntryWriter {
    ColumnWriter columns;
    VECTOR(Source) sources; // for each column, its last
    Arena arena;
    VECTOR(const Entry *) stored;
    EntryOrder order;
    WordMap by_content; // to a Label
    WordMap by_subject;
    uint32_t latest[ENTRY_MAX_CALLS];
    WordMap shapes; // from a hash to the shape's number among its call's
    uint32_t shape_counts[ENTRY_MAX_CALLS];
    WordMap handle_numbers;
    uint64_t newest[WORD_KIND_COUNT];
    uint64_t previous_handle;
    NamingSet namings;
    size_t decoded_size;
    // The context at hand; NULL for the shared namings, which follow the last.
    const Context *context;
    VECTOR(const Entry *) history;
    Source
        seen[SEEN_COUNT]; // where a word was last, with an index into the history as `back`; it may be stale
    VECTOR(Keys) keys;
    Buffer mask;
};

static void start_segment(EntryWriter *writer)
{
    arena_reset(&writer->arena);
    writer->stored.count = writer->sources.count = 0;
    VECTOR_PUSH(&writer->stored, &empty_entry);
    order_start_segment(&writer->order);
    word_map_clear(&writer->by_content);
    word_map_clear(&writer->by_subject);
    word_map_clear(&writer->shapes);
    word_map_clear(&writer->handle_numbers);
    naming_set_clear(&writer->namings);
    memset(writer->latest, 0, sizeof writer->latest);
    memset(writer->shape_counts, 0, sizeof writer->shape_counts);
    memset(writer->newest, 0, sizeof writer->newest);
    memset(writer->seen, 0, sizeof writer->seen);
    writer->decoded_size = writer->previous_handle = 0;
}

EntryWriter *entry_writer_new(void)
{
    EntryWriter *writer = memory_zeroed(1, sizeof *writer);
    start_segment(writer);
    return writer;
}

void entry_writer_free(EntryWriter *writer)
{
    column_writer_free(&writer->columns);
    arena_free(&writer->arena);
    word_map_free(&writer->by_content);
    word_map_free(&writer->by_subject);
    word_map_free(&writer->shapes);
    word_map_free(&writer->handle_numbers);
    naming_set_free(&writer->namings);
    buffer_free(&writer->mask);
    free(writer->sources.items);
    free((void *)writer->stored.items);
    order_free(&writer->order);
    free((void *)writer->history.items);
    free(writer->keys.items);
    free(writer);
}

// Of the newest entry in the history.
static inline void see_words(EntryWriter *writer, const Entry *entry, size_t start, size_t end)
{
    const uint8_t *kinds = entry_kinds(entry);
    uint32_t index = (uint32_t)writer->history.count - 1;
    for (size_t i = start; i < end; i++) {
        writer->seen[hash_slot(word_handle(kinds[i], entry->words[i]), SEEN_COUNT)] =
            (Source){index, (uint32_t)i};
    }
}

static inline bool gives_word(const EntryWriter *writer, Source source, const Entry *entry, size_t position)
{
    if (source.back >= writer->history.count) {
        return false;
    }
    const Entry *from = writer->history.items[writer->history.count - 1 - source.back];
    return source.position < (source.back ? from->word_count : position) &&
           copied_word(from, source.position, entry_kinds(entry)[position]) == entry->words[position];
}

static inline bool write_copy(EntryWriter *writer, Buffer *output, Source *last, const Entry *entry,
                              size_t position)
{
    if (gives_word(writer, *last, entry, position)) {
        put_tagged(output, WORD_COPIED, 0);
        return true;
    }
    Source source =
        writer
            ->seen[hash_slot(word_handle(entry_kinds(entry)[position], entry->words[position]), SEEN_COUNT)];
    source.back = (uint32_t)writer->history.count - 1 - source.back;
    if (!gives_word(writer, source, entry, position)) {
        return false;
    }
    put_tagged(output, WORD_COPIED, source.position + 1);
    buffer_put_number(output, source.back);
    *last = source;
    return true;
}

static void write_handle(EntryWriter *writer, Buffer *output, uint8_t kind, uint64_t handle)
{
    uint64_t *number = word_map_slot(&writer->handle_numbers, handle);
    if (*number) {
        put_tagged(output, HANDLE_KNOWN, *number);
        return;
    }
    *number = writer->handle_numbers.count;
    uint64_t *newest = &writer->newest[handle_family(kind)];
    uint64_t from_newest = handle_step(handle, *newest);
    uint64_t from_previous = handle_step(handle, writer->previous_handle);
    bool is_nearer = from_previous < from_newest;
    put_tagged(output, is_nearer ? HANDLE_FROM_PREVIOUS : HANDLE_FROM_NEWEST,
               is_nearer ? from_previous : from_newest);
    if (!is_nearer && from_newest == STEP_TOO_FAR) {
        buffer_put_fixed64(output, handle);
    }
    *newest = handle;
}

static inline void write_word(EntryWriter *writer, const Entry *entry, const Entry *template, size_t position)
{
    uint64_t word = entry->words[position];
    uint8_t kind = entry_kinds(entry)[position];
    size_t number = first_column_of(entry->call) + word_column(position, kind);
    Buffer *output = &writer->columns.columns[number];
    Source *last = &writer->sources.items[number];
    if (kind >= WORD_ADDRESS && word) {
        if (!write_copy(writer, output, last, entry, position)) {
            write_handle(writer, output, kind, word_handle(kind, word));
        }
        writer->previous_handle = word_handle(kind, word);
    } else if (word <= 0xfff) {
        put_tagged(output, NUMBER_PLAIN, word);
    } else if (!write_copy(writer, output, last, entry, position)) {
        uint64_t difference = zigzag(word - template_word(template, position, kind));
        bool is_near = difference < word >> 10;
        put_tagged(output, is_near ? NUMBER_FROM_TEMPLATE : NUMBER_PLAIN, is_near ? difference : word);
    }
}

static bool has_shape_of(const Entry *entry, const Entry *template)
{
    // The padding after the kinds is zero, so they can be compared a word at a time.
    if (entry->word_count != template->word_count || entry->key_count != template->key_count ||
        entry->threw != template->threw) {
        return false;
    }
    uint64_t difference = 0;
    for (size_t i = entry->word_count; i < entry->word_count + (entry->word_count + 7U) / 8; i++) {
        difference |= entry->words[i] ^ template->words[i];
    }
    return difference == 0;
}

static void write_shape(EntryWriter *writer, const Entry *entry, Buffer *numbers)
{
    uint64_t header = (uint64_t)entry->key_count << 1 | entry->threw;
    // XXH3 does little more than add its seed to a short input, so a small seed could cancel a kind.
    uint64_t hash =
        hash_mix(XXH3_64bits(entry_kinds(entry), entry->word_count), (uint64_t)entry->call << 32 | header);
    uint64_t *number = word_map_slot(&writer->shapes, hash | 1);
    if (*number == 0) {
        *number = ++writer->shape_counts[entry->call];
        buffer_put_number(&writer->columns.columns[COLUMN_SHAPES], header);
        buffer_put_bytes(&writer->columns.columns[COLUMN_SHAPES],
                         (Bytes){entry_kinds(entry), entry->word_count});
    }
    buffer_put_number(numbers, *number - 1);
}

// A string counts as the template's only where its bytes are too.
static void write_strings(const Entry *entry, const Entry *template, uint64_t *mask, Buffer *output)
{
    StringFinder in_template = string_finder(template);
    const uint8_t *string = entry_strings(entry).data;
    const uint8_t *kinds = entry_kinds(entry);
    for (const uint8_t *kind = kinds;
         (kind = memchr(kind, WORD_BYTES, entry->word_count - (size_t)(kind - kinds))); kind++) {
        size_t i = (size_t)(kind - kinds);
        uint64_t word = entry->words[i];
        if (word &&
            ((mask[i / 64] >> (i % 64) & 1) || memcmp(string, string_at(&in_template, i), word) != 0)) {
            mask[i / 64] |= (uint64_t)1 << (i % 64);
            buffer_put(output, string, word - 1);
        }
        string += entry_string_room(word);
    }
}

static void write_words(EntryWriter *writer, const Entry *entry, const Entry *template, bool has_shape,
                        Buffer *columns)
{
    size_t count = entry->word_count;
    const uint8_t *kinds = entry_kinds(entry);
    uint64_t *mask = (uint64_t *)buffer_reserve(&writer->mask, count / 8 + 8);
    for (size_t start = 0; start < count; start += 64) {
        uint64_t bits = 0;
        for (size_t i = count < start + 64 ? count : start + 64; i-- > start;) {
            bits = bits * 2 + (entry->words[i] !=
                               (has_shape ? template_word(template, i, kinds[i]) : template->words[i]));
        }
        mask[start / 64] = bits;
    }
    if (entry_strings(entry).size > 0) {
        write_strings(entry, template, mask, &columns[CALL_COLUMN_STRINGS]);
    }
    Buffer *masks = &columns[CALL_COLUMN_MASK];
    for (size_t start = 0; start < count; start += 64) {
        memcpy(buffer_reserve(masks, 8), &mask[start / 64], 8);
        masks->size += count - start < 64 ? (count - start + 7) / 8 : 8;
        for (uint64_t bits = mask[start / 64]; bits; bits &= bits - 1) {
            size_t position = start + (size_t)__builtin_ctzll(bits);
            write_word(writer, entry, template, position);
            see_words(writer, entry, position, position + 1);
        }
    }
    see_words(writer, entry, 0, count);
}

// Entries of one call about the same member or class are most alike. 0 where the key has none.
static uint64_t subject_of(const EntryWriter *writer, const Entry *entry)
{
    const uint8_t *kinds = entry_kinds(entry);
    uint64_t method = writer->context ? context_method(writer->context) : 0;
    uint64_t subject = 0;
    // A key that starts with a token's context is about what follows.
    for (size_t i = entry->key_count > 3; i < entry->key_count; i++) {
        uint64_t word = entry->words[i];
        if ((kinds[i] == WORD_METHOD || kinds[i] == WORD_FIELD) && word && word != method) {
            return hash_mix(entry->call, word) | 1;
        }
        subject = kinds[i] == WORD_CLASS && word && !subject ? word : subject;
        subject = kinds[i] == WORD_NUMBER && word >> 24 && !subject ? word : subject; // a metadata token
    }
    return subject ? hash_mix(entry->call, subject) | 1 : 0;
}

// 0 where it cannot be the template.
static size_t likeness(const EntryWriter *writer, const Entry *entry, uint32_t number)
{
    const Entry *other = writer->stored.items[number];
    if (number == 0 || other->call != entry->call) {
        return 0;
    }
    size_t common = other->word_count < entry->word_count ? other->word_count : entry->word_count;
    size_t count = 1;
    for (size_t i = 0; i < common; i++) {
        count += entry->words[i] == other->words[i];
    }
    return count;
}

// Gives the form of the reference, and writes what goes with it.
static unsigned choose_template(EntryWriter *writer, const Entry *entry, uint64_t subject, uint32_t predicted,
                                uint32_t *template)
{
    uint32_t alike = 0;
    if (subject) {
        uint64_t *slot = word_map_slot(&writer->by_subject, subject);
        alike = (uint32_t)*slot;
        *slot = writer->stored.count;
    }
    uint32_t latest = writer->latest[entry->call];
    size_t by_prediction = likeness(writer, entry, predicted);
    size_t by_latest = likeness(writer, entry, latest);
    size_t by_subject = likeness(writer, entry, alike);

    // A number costs about as much as three words.
    if (by_subject > by_prediction + 2 && by_subject > by_latest + 3) {
        buffer_put_number(&writer->columns.columns[COLUMN_NUMBERS], *template = alike);
        return REFERENCE_LIKE_FAR;
    }
    if (by_prediction > 0 && by_prediction + 2 >= by_latest) {
        *template = predicted;
        return REFERENCE_LIKE_PREDICTED;
    }
    buffer_put_number(&writer->columns.columns[COLUMN_CALLS], entry->call);
    *template = latest;
    return REFERENCE_LIKE_LATEST;
}

static unsigned write_new_entry(EntryWriter *writer, const Entry *entry, uint64_t subject, uint32_t predicted)
{
    size_t end = first_column_of(entry->call + 1U);
    column(&writer->columns, end - 1);
    while (writer->sources.count < end) {
        VECTOR_PUSH(&writer->sources, (Source){0});
    }
    Buffer *columns = &writer->columns.columns[first_column_of(entry->call)];
    uint32_t number;
    unsigned reference = choose_template(writer, entry, subject, predicted, &number);
    const Entry *template = writer->stored.items[number];
    if (!has_shape_of(entry, template)) {
        reference |= REFERENCE_HAS_SHAPE;
        write_shape(writer, entry, &columns[CALL_COLUMN_SHAPE]);
    }
    if (entry->turn > 0) {
        reference |= REFERENCE_HAS_TURN;
        buffer_put_number(&writer->columns.columns[COLUMN_TURNS], entry->turn);
    }
    writer->latest[entry->call] = (uint32_t)writer->stored.count;
    VECTOR_PUSH(&writer->stored, entry);
    order_note(&writer->order, predicted, number, true, 0);
    __builtin_prefetch(writer->stored.items[order_predict(&writer->order)]); // the next one's likely template
    write_words(writer, entry, template, reference & REFERENCE_HAS_SHAPE, columns);
    writer->decoded_size += entry->size + STORED_ENTRY_OVERHEAD;
    return reference;
}

static unsigned write_old_entry(EntryWriter *writer, uint32_t number, uint32_t predicted)
{
    if (number == predicted) {
        return REFERENCE_PREDICTED;
    }
    uint64_t distance = zigzag((uint64_t)number - writer->order.previous);
    bool is_near = distance < 128 || (distance < 4096 && number >= 1 << 14);
    buffer_put_number(&writer->columns.columns[COLUMN_NUMBERS], is_near ? distance : number);
    return is_near ? REFERENCE_NEAR : REFERENCE_FAR;
}

static void write_entry(EntryWriter *writer, const Entry *entry, Keys keys)
{
    uint32_t predicted = order_predict(&writer->order);
    uint64_t *slot = word_map_slot(&writer->by_content, keys.content);
    Label *label = (Label *)(uintptr_t)*slot;
    const Entry *copy = label ? (const Entry *)(label + 1) : &empty_entry;
    // Where two entries share a hash, the second is only stored again.
    bool is_old = label && copy->size == entry->size && memcmp(copy, entry, entry->size) == 0;
    if (!is_old) {
        label = arena_take(&writer->arena, sizeof *label + entry->size);
        *label = (Label){(uint32_t)writer->stored.count, true};
        *slot = (uintptr_t)label;
        copy = memcpy(label + 1, entry, entry->size);
    }
    VECTOR_PUSH(&writer->history, entry);
    unsigned reference = is_old ? write_old_entry(writer, label->number, predicted)
                                : write_new_entry(writer, copy, keys.subject, predicted);
    if (is_old) {
        order_note(&writer->order, predicted, label->number, false, 0);
        see_words(writer, entry, 0, entry->word_count);
    }
    buffer_put_number(&writer->columns.columns[COLUMN_REFERENCES], reference);
    if (label->lacks_naming && writer->context) {
        label->lacks_naming = !naming_set_cover(&writer->namings, writer->context, entry);
    }
}

static void write_list(EntryWriter *writer, EntryList list)
{
    buffer_put_number(column(&writer->columns, COLUMN_COUNTS), list.count);
    column(&writer->columns, FIRST_CALL_COLUMN);
    order_reserve(&writer->order, list.count);
    // The tables and the entries are far larger than the processor's cache, so each is fetched ahead of its
    // use.
    VECTOR_RESERVE(&writer->keys, list.count);
    Keys *keys = writer->keys.items;
    for (size_t i = 0; i < list.count; i++) {
        const Entry *entry = list.entries[i];
        keys[i] = (Keys){XXH3_64bits(entry, entry->size) | 1, 0};
        word_map_prefetch(&writer->by_content, keys[i].content);
    }
    for (size_t i = 0; i < list.count; i++) {
        const Entry *entry = list.entries[i];
        const uint8_t *label = (const uint8_t *)(uintptr_t)word_map_get(&writer->by_content, keys[i].content);
        if (label) {
            __builtin_prefetch(label);
            __builtin_prefetch(label + entry->size);
        } else if (entry->word_count >= LEAST_WORDS_FOR_SUBJECT) {
            keys[i].subject = subject_of(writer, entry);
            word_map_prefetch(&writer->by_subject, keys[i].subject);
        }
    }
    for (size_t i = 0; i < list.count; i++) {
        write_entry(writer, list.entries[i], keys[i]);
    }
    writer->decoded_size += sizeof list + list.count * sizeof *list.entries;
}

static void start_context(EntryWriter *writer, const Context *context)
{
    writer->context = context;
    order_start_context(&writer->order);
    writer->history.count = 0;
}

static void write_namings(EntryWriter *writer, const EntryList *namings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_list(writer, namings[i]);
    }
    write_list(writer, (EntryList){0});
}

void entry_writer_add(EntryWriter *writer, const Context *context)
{
    start_context(writer, context);
    write_list(writer, context->asked);
    for (size_t i = 0; i < context->session->variant_count; i++) {
        write_list(writer, context->variants[i]);
    }
    write_namings(writer, context->own_namings, context->own_naming_count);
}

size_t entry_writer_decoded_size(const EntryWriter *writer)
{
    return writer->decoded_size + writer->namings.size;
}

bool entry_writer_pack(EntryWriter *writer, Payload *payload, Error *error)
{
    start_context(writer, NULL);
    write_namings(writer, writer->namings.namings.items, writer->namings.namings.count);
    bool fits = writer->decoded_size <= DECK_MAX_SEGMENT_SIZE;
    start_segment(writer);
    return column_writer_pack(&writer->columns, payload, error) &&
           (fits || FAIL(error, "a context is past the limit of %d bytes", DECK_MAX_SEGMENT_SIZE));
}
