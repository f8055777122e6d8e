#include "deck/storage.h"

#include "deck/deck.h"
#include "os/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct SharedFile {
    FILE *stream;
    uint64_t size;
};

static void close_shared_file(void *file)
{
    fclose(((SharedFile *)file)->stream);
}

void shared_file_unref(SharedFile *file)
{
    if (file) {
        g_atomic_rc_box_release_full(file, close_shared_file);
    }
}

static bool read_identity(int descriptor, FileIdentity *identity, Error *error)
{
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        return FAIL(error, "%s", g_strerror(errno));
    }
    *identity = (FileIdentity){
        .device = status.st_dev, .inode = status.st_ino, .size = status.st_size, .modified = status.st_mtim};
    return true;
}

static bool is_same_file(const FileIdentity *left, const FileIdentity *right)
{
    return left->device == right->device && left->inode == right->inode && left->size == right->size &&
           left->modified.tv_sec == right->modified.tv_sec &&
           left->modified.tv_nsec == right->modified.tv_nsec;
}

static bool move_to_shared_file(Deck *deck, SharedFile **shared, Error *error)
{
    if (!*shared) {
        FILE *stream = scratch_file_on_disk(error);
        if (!stream) {
            return false;
        }
        *shared = g_atomic_rc_box_new0(SharedFile);
        (*shared)->stream = stream;
    }
    if (!scratch_file_append((*shared)->stream, deck->descriptor, 0, deck->size, error)) {
        return false;
    }
    close(deck->descriptor);
    deck->descriptor = fileno((*shared)->stream);
    deck->shared_file = g_atomic_rc_box_acquire(*shared);
    deck->shared_file_offset = (*shared)->size;
    (*shared)->size += deck->size;
    return true;
}

bool deck_release_resources(Deck *deck, SharedFile **shared, Error *error)
{
    buffer_free(&deck->index);
    // A vector starts with room for ten items, and most decks that come in thousands have one session.
    if (deck->sessions.count > 0) {
        deck->sessions.items = memory_resize(deck->sessions.items, deck->sessions.count, sizeof(Session));
        deck->sessions.capacity = deck->sessions.count;
    }
    if (deck->is_temporary) {
        return move_to_shared_file(deck, shared, error);
    }
    if (!read_identity(deck->descriptor, &deck->identity, error)) {
        return false;
    }
    close(deck->descriptor);
    deck->descriptor = -1;
    return true;
}

bool deck_read_frame_at(const Deck *deck, uint64_t offset, FrameHeader *header, Payload *payload,
                        Error *error)
{
    if (deck->descriptor >= 0) {
        return frame_read(deck->descriptor, deck->shared_file_offset + offset, header, payload, error);
    }
    int descriptor = open(deck->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FileIdentity identity = {0};
    bool ok = read_identity(descriptor, &identity, error);
    if (ok && !is_same_file(&identity, &deck->identity)) {
        ok = FAIL(error, "the file changed while it was being read");
    }
    ok = ok && frame_read(descriptor, offset, header, payload, error);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}
