// An input that starts as a deck does is read as a file, with its checksums made right. Any other holds what
// the frames of one segment unpack to, between separators, so that changes reach the decoders.
#include "deck/check.h"
#include "deck/edit/salvage.h"
#include "deck/heads.h"
#include "deck/index.h"
#include "deck/inspect/dump.h"
#include "deck/inspect/dump_profiles.h"
#include "deck/inspect/il.h"
#include "deck/inspect/statics.h"
#include "deck/names.h"

#include "../unit/random_deck.h"
#include "fuzz.h"

#include <fcntl.h>

#define SEPARATOR "<frame>"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static void use_context(const Context *context, DeckWriter *writer)
{
    g_autoptr(GString) text = g_string_new(NULL);
    name_method(text, context, context_method(context), NULL);
    g_string_append(text, name_assembly(context, context_method(context)));
    dump_calls(text, context);
    dump_profiles(text, context);
    il_disassemble(text, context);
    json_decref(dump_calls_json(context));
    g_autoptr(Statics) statics = statics_new();
    statics_add_context(statics, context);
    IdMaker ids = {0};
    context_variants_hash(&ids, context);
    id_maker_free(&ids);
    Error error;
    deck_writer_set_session(writer, context->session);
    deck_writer_add(writer, context, &error);
}

static void use_deck(const Deck *deck)
{
    enum {
        MOST_USED = 8
    };
    static DeckReader *reader;
    reader = reader ? reader : deck_reader_new();
    deck_reader_forget(reader);
    FILE *nowhere = fopen("/dev/null", "w");
    DeckWriter *writer = NULL;
    Error error;
    for (size_t i = 0; i < deck->segments.count; i++) {
        const Segment *segment = &deck->segments.items[i];
        const Context *context = NULL;
        for (uint32_t j = 0; j < MIN(segment->count, MOST_USED) &&
                             (context = deck_read_context(reader, deck, segment->first + j, true, &error));
             j++) {
            writer = writer ? writer : deck_writer_new(nowhere);
            use_context(context, writer);
        }
        if (context) {
            deck_read_pool(reader, context->session->interface->known.getRelocTypeHint->id, &error);
        }
    }
    if (writer) {
        deck_writer_finish(writer, &error);
    }
    deck_writer_free(writer);
    fclose(nowhere);
}

static void read_file(const uint8_t *data, size_t size)
{
    g_autofree uint8_t *mended = g_memdup2(data, size);
    FrameHeader header;
    for (size_t offset = sizeof(DeckHeader); offset + sizeof header <= size;
         offset += sizeof header + header.stored_size) {
        memcpy(&header, mended + offset, sizeof header);
        if (header.stored_size <= size - offset - sizeof header) {
            header.checksum =
                frame_checksum(&header, (Bytes){mended + offset + sizeof header, header.stored_size});
            memcpy(mended + offset, &header, sizeof header);
        }
    }
    const char *path = fuzz_file(mended, size);
    Error error;
    g_autoptr(Deck) deck = deck_open(path, &error);
    if (deck && deck_verify(deck, &error)) {
        use_deck(deck);
    }
    deck_close(deck_salvage(path, &(Losses){0}, &error));
}

static Bytes next_piece(Cursor *input)
{
    const uint8_t *end =
        cursor_left(input) ? memmem(input->next, cursor_left(input), SEPARATOR, strlen(SEPARATOR)) : NULL;
    Bytes piece = cursor_take(input, end ? (size_t)(end - input->next) : cursor_left(input));
    cursor_take(input, end ? strlen(SEPARATOR) : 0);
    return piece;
}

static void read_index(Bytes content)
{
    g_autoptr(Deck) deck = g_new0(Deck, 1);
    deck->descriptor = -1;
    deck->index_offset = UINT32_MAX;
    buffer_put(&deck->index, content.data, content.size);
    Error error;
    index_read(deck, &error);
}

static void read_unpacked(Cursor input)
{
    Arena arena = {0};
    Session session = {.interface = versions_find(RANDOM_DECK_GUID)};
    Cursor stored_session = cursor_over(next_piece(&input));
    session_read(&session, &stored_session, &arena);
    Segment segment = {.first = 1};
    Buffer file = {0};
    Payload payload = {0};
    HeadReader heads = {0};
    Error error;
    for (FrameType type = FRAME_HEADS; type <= FRAME_RESULTS; type++) {
        Bytes content = next_piece(&input);
        if (content.size == 0 || !payload_pack(&payload, &content, 1, &error)) {
            break;
        }
        if (type == FRAME_HEADS && heads_read(&heads, &payload, &error)) {
            segment.count = (uint32_t)heads.heads.count;
        }
        FrameHeader header = {FRAME_MAGIC, type, (uint32_t)payload.stored.size, payload.unpacked_size, 1};
        header.checksum = frame_checksum(&header, buffer_bytes(&payload.stored));
        buffer_put(&file, &header, sizeof header);
        buffer_put(&file, payload.stored.data, payload.stored.size);
        segment.frame_sizes[type - FRAME_HEADS] = (uint32_t)sizeof header + header.stored_size;
    }
    if (!stored_session.failed && segment.count > 0) {
        Deck deck = {"input",
                     open(fuzz_file(file.data, file.size), O_RDONLY | O_CLOEXEC),
                     file.size,
                     segment.count,
                     .sessions = {&session, 1},
                     .segments = {&segment, 1}};
        use_deck(&deck);
        close(deck.descriptor);
    }
    read_index(next_piece(&input));
    head_reader_free(&heads);
    buffer_free(&payload.stored);
    buffer_free(&file);
    arena_free(&arena);
}

static bool is_file(const uint8_t *data, size_t size)
{
    return size >= sizeof DECK_MAGIC && memcmp(data, DECK_MAGIC, sizeof DECK_MAGIC) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (is_file(data, size)) {
        read_file(data, size);
    } else {
        read_unpacked(cursor_over((Bytes){data, size}));
    }
    return 0;
}

// The first segment of a deck in the other form of input, with the index if asked. Empty for no deck.
static void unpack_deck(const char *path, bool with_index, Buffer *input)
{
    Error error;
    g_autoptr(Deck) deck = deck_open(path, &error);
    if (!deck || deck->segments.count == 0) {
        return;
    }
    session_write(&deck->sessions.items[deck->segments.items->session], input);
    Payload payload = {0};
    Buffer content = {0};
    for (FrameType type = FRAME_HEADS; type <= FRAME_RESULTS; type++) {
        buffer_put(input, SEPARATOR, strlen(SEPARATOR));
        if (deck_read_frame(deck, deck->segments.items, type, &payload, &error) &&
            payload_unpack(&payload, &content, &error)) {
            buffer_put(input, content.data, content.size);
        }
    }
    buffer_put(input, SEPARATOR, strlen(SEPARATOR));
    buffer_put(input, deck->index.data, with_index ? deck->index.size : 0);
    buffer_free(&payload.stored);
    buffer_free(&content);
}

static void write_random_deck(unsigned seed, Buffer *file)
{
    FILE *stream = open_memstream((char **)&file->data, &file->size);
    g_autoptr(DeckWriter) writer = deck_writer_new(stream);
    g_autoptr(RandomProcess) process = random_process_new(seed, 0x7f0000000000, seed % 2);
    deck_writer_set_session(writer, &process->session);
    Error error;
    for (uint32_t left = 1 + random_below(process, 3); left > 0; left--) {
        deck_writer_add(writer, random_context(process), &error);
    }
    deck_writer_finish(writer, &error);
    fclose(stream);
}

// Now and then it starts from a new deck, or unpacks the one at hand. So no seed can be out of date, and real
// decks in the corpus serve both forms.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    Buffer fresh = {0};
    Buffer unpacked = {0};
    if (seed % 256 == 0 || size < 16) {
        write_random_deck(seed / 256, &fresh);
        unpack_deck(fuzz_file(fresh.data, fresh.size), seed / 256 % 16 == 0, &unpacked);
    } else if (seed % 4 == 0 && is_file(data, size)) {
        unpack_deck(fuzz_file(data, size), false, &unpacked);
    }
    const Buffer *made = seed / 256 % 16 == 1 && fresh.size ? &fresh : &unpacked;
    if (made->size > 0 && made->size <= most) {
        size = made->size;
        memcpy(data, made->data, size);
    } else {
        size = LLVMFuzzerMutate(data, size, most);
    }
    free(fresh.data);
    buffer_free(&unpacked);
    return size;
}
