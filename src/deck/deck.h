// An open deck: its sessions, and where its segments are. deck/reader.h reads the contexts.
#pragma once

#include "deck/format.h"
#include "deck/session.h"
#include "deck/storage.h"

#include <glib.h>
#include <stdio.h>

// A run of one session's contexts that share their entries, and can be read without any other.
typedef struct {
    uint32_t session;
    uint32_t first; // the number of its first context
    uint32_t count;
    uint64_t offset;
    uint32_t frame_sizes[SEGMENT_FRAME_COUNT]; // with their headers; the last is 0 in a thin segment
} Segment;

struct Deck {
    char *path;
    int descriptor; // may be -1 or shared after deck_release_resources, so use deck_read_frame_at
    uint64_t size;
    uint32_t context_count;
    bool lost_contexts; // when it was recorded or salvaged, of no session in particular
    Bytes
        loss_causes; // sentences for the user, each with its final 0; may be empty even if contexts were lost
    bool is_temporary; // `path` is only its name: it was packed from a spool, or written to a stream
    VECTOR(Interface *) interfaces;
    VECTOR(Session) sessions;
    VECTOR(Segment) segments;
    uint64_t index_offset;
    Buffer index; // empty after deck_release_resources
    uint64_t index_hash;
    Arena arena;

    // Set by deck_release_resources.
    FileIdentity identity;
    SharedFile *shared_file;
    uint64_t shared_file_offset;
};

// Also takes a process's spool, which it packs into a temporary deck.
Deck *deck_open(const char *path, Error *error);
void deck_close(Deck *deck); // accepts NULL
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deck, deck_close)

// A deck that has been written to the stream, which stays the caller's. `name` stands for its path.
Deck *deck_open_stream(FILE *stream, const char *name, Error *error);

// For salvage: only the file, which is refused where it is of a newer format.
Deck *deck_open_without_index(const char *path, Error *error);

#define DECK_SALVAGE_ADVICE "'jitdeck merge --salvage' keeps what is intact"

// Opens each path, into an array of Deck * that owns them. The number of descriptors is bounded.
GPtrArray *deck_open_all(char *const *paths, Error *error);

// Whether it holds every compile of the processes that it recorded.
bool deck_is_complete(const Deck *deck);

#define DECK_INCOMPLETE "incomplete: some compiles were not recorded, or were lost"

// Returns Session.assemblies for one of the deck's sessions, in `arena` if it has to be read. Returns no
// bytes if that frame is damaged, which deck_verify reports.
Bytes deck_read_assemblies(const Deck *deck, const Session *session, Arena *arena);

// `number` is from 1 to context_count.
const Segment *deck_segment_of(const Deck *deck, uint32_t number);

static inline bool segment_is_thin(const Segment *segment)
{
    return segment->frame_sizes[FRAME_RESULTS - FRAME_HEADS] == 0;
}

static inline uint64_t segment_stored_size(const Segment *segment)
{
    return (uint64_t)segment->frame_sizes[0] + segment->frame_sizes[1] + segment->frame_sizes[2];
}

// `type` is FRAME_HEADS, FRAME_ANSWERS or FRAME_RESULTS.
bool deck_read_frame(const Deck *deck, const Segment *segment, FrameType type, Payload *payload,
                     Error *error);
