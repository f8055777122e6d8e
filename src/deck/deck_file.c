#include "deck/deck_file.h"

#include "deck/format.h"
#include "deck/spool_reader.h"
#include "deck/upstream_reader.h"

#include <fcntl.h>
#include <unistd.h>

// Only the magic number counts, so a truncated or damaged deck matches.
static bool is_recording(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    DeckHeader header;
    bool has_magic = pread(descriptor, header.magic, sizeof header.magic, 0) == sizeof header.magic &&
                     memcmp(header.magic, DECK_MAGIC, sizeof header.magic) == 0;
    bool is_spool = file_is_spool(descriptor);
    close(descriptor);
    return has_magic || is_spool || upstream_is_collection(path);
}

const OutputFormat deck_output_format = {
    .name = "a deck or a collection", .is_binary = true, .matches_file = is_recording};

bool deck_file_open(DeckFile *file, const char *path, Error *error)
{
    if (!output_check_format(&deck_output_format, path, error)) {
        return false;
    }
    file->output = output_open(path, DECK_FILE_MODE, error);
    file->writer = file->output ? deck_writer_new(output_stream(file->output)) : NULL;
    return file->output != NULL;
}

bool deck_file_commit(DeckFile *file, DeckSize *size, Error *error)
{
    if (!deck_writer_finish(file->writer, error)) {
        return false;
    }
    if (size) {
        *size = (DeckSize){deck_writer_count(file->writer), deck_writer_size(file->writer)};
    }
    return output_commit(g_steal_pointer(&file->output), error);
}

void deck_file_close(DeckFile *file)
{
    g_clear_pointer(&file->writer, deck_writer_free);
    g_clear_pointer(&file->output, output_discard);
}
