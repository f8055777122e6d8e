#include "replay/cache.h"

#include "os/folder.h"
#include "os/library.h"
#include "os/parts.h"

#include <glib/gstdio.h>
#include <utime.h>

// The contexts of one segment. The file is each one's number and outcome, then a checksum.
typedef struct {
    char *path; // NULL where nothing is kept
    Buffer content;
    size_t last_to_compile; // in Cache.indexes
} Shelf;

typedef struct {
    const Side *side;
    const Replay *replay;
    char *folder;
    uint64_t program_hash;
    VECTOR(Shelf) shelves; // those that lack something
    size_t next_shelf;
    VECTOR(ContextRef) to_compile;
    VECTOR(size_t) indexes; // of those, in the replay's list
} Cache;

static bool name_file(const Cache *cache, ContextRef context, char **path, Error *error)
{
    const Configuration *configuration = side_configuration(cache->side, context);
    const Deck *deck = side_decks(cache->side)->pdata[context.deck];
    const Segment *segment = deck_segment_of(deck, context.number);
    const Session *session = side_session(cache->side, context);
    if (!configuration) {
        return true;
    }
    Buffer key = {0};
    buffer_put_fixed64(&key, cache->program_hash);
    buffer_put_fixed64(&key, configuration->hash);
    buffer_put_fixed64(&key, configuration->interface_hash);
    // Features are taken away by options only, not by the same settings where they were recorded.
    buffer_put_fixed64(&key, configuration_hash(0, configuration->options));
    buffer_put_text(&key, session->interface->text);
    session_write(session, &key);
    Payload payload = {0};
    bool is_read = true;
    for (FrameType type = FRAME_HEADS; type <= FRAME_ANSWERS && is_read; type++) {
        is_read = deck_read_frame(deck, segment, type, &payload, error);
        buffer_put_fixed64(&key, XXH3_64bits(payload.stored.data, payload.stored.size));
    }
    XXH128_hash_t hash = XXH3_128bits(key.data, key.size);
    *path = g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", cache->folder,
                            hash.high64, hash.low64);
    buffer_free(&payload.stored);
    buffer_free(&key);
    if (!is_read) {
        error_prefix(error, "%s", deck->path);
    }
    return is_read;
}

static uint64_t checksum(const Shelf *shelf, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, g_str_hash(basename(shelf->path)));
}

static void load(Shelf *shelf)
{
    g_autofree char *content = NULL;
    size_t size = 0;
    uint64_t stated;
    if (!shelf->path || !g_file_get_contents(shelf->path, &content, &size, NULL) || size < sizeof stated) {
        return;
    }
    size -= sizeof stated;
    memcpy(&stated, content + size, sizeof stated);
    if (stated == checksum(shelf, content, size)) {
        buffer_put(&shelf->content, content, size);
        utime(shelf->path, NULL);
    }
}

// GLib writes beside the file and renames, so parallel runs see one whole file or another.
static void store(const Cache *cache, Shelf *shelf)
{
    if (shelf->path && shelf->content.size > 0 && g_mkdir_with_parents(cache->folder, 0700) == 0) {
        buffer_put_fixed64(&shelf->content, checksum(shelf, shelf->content.data, shelf->content.size));
        g_file_set_contents_full(shelf->path, (const char *)shelf->content.data, (gssize)shelf->content.size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                                 NULL);
    }
}

static void shelf_free(Shelf *shelf)
{
    g_clear_pointer(&shelf->path, g_free);
    buffer_free(&shelf->content);
}

// Visits what the cache has of the segment at *index, notes the rest, and moves *index past it.
static bool look_up_segment(Cache *cache, size_t *index, Error *error)
{
    const Replay *replay = cache->replay;
    ContextRef first = replay->contexts[*index];
    const Segment *segment = deck_segment_of(side_decks(cache->side)->pdata[first.deck], first.number);
    Shelf shelf = {0};
    bool goes_on = name_file(cache, first, &shelf.path, error);
    load(&shelf);
    g_autofree Cursor *places = g_new0(Cursor, segment->count);
    Outcome outcome;
    for (Cursor cursor = cursor_over(buffer_bytes(&shelf.content));
         cursor_left(&cursor) > 0 && !cursor.failed;) {
        size_t place = cursor_number_up_to(&cursor, segment->count - 1);
        places[place] = cursor;
        outcome_read(&outcome, &cursor);
    }
    size_t lacking_before = cache->indexes.count;
    size_t end =
        *index + selection_count_in_segment(segment, replay->contexts + *index, replay->count - *index);
    for (; goes_on && *index < end; ++*index) {
        ContextRef context = replay->contexts[*index];
        if (outcome_read(&outcome, &places[context.number - segment->first])) {
            goes_on = replay->visit(*index, &outcome, replay->state, error);
        } else {
            VECTOR_PUSH(&cache->to_compile, context);
            VECTOR_PUSH(&cache->indexes, *index);
        }
    }
    if (cache->indexes.count > lacking_before) {
        shelf.last_to_compile = cache->indexes.count - 1;
        VECTOR_PUSH(&cache->shelves, shelf);
    } else {
        shelf_free(&shelf);
    }
    return goes_on;
}

static bool keep_outcome(size_t index, const Outcome *outcome, void *state, Error *error)
{
    Cache *cache = state;
    Shelf *shelf = &cache->shelves.items[cache->next_shelf];
    ContextRef context = cache->to_compile.items[index];
    // A failure may be the machine's doing, and is worth seeing again.
    if (outcome->figures.verdict <= VERDICT_MISSING) {
        const Segment *segment =
            deck_segment_of(side_decks(cache->side)->pdata[context.deck], context.number);
        buffer_put_number(&shelf->content, context.number - segment->first);
        outcome_write(outcome, &shelf->content);
    }
    if (index == shelf->last_to_compile) {
        store(cache, shelf);
        shelf_free(shelf);
        cache->next_shelf++;
    }
    return cache->replay->visit(cache->indexes.items[index], outcome, cache->replay->state, error);
}

typedef struct {
    char *path;
    GStatBuf status;
} CacheFile;

static int newest_first(const void *left, const void *right)
{
    struct timespec one = ((const CacheFile *)left)->status.st_mtim;
    struct timespec other = ((const CacheFile *)right)->status.st_mtim;
    return one.tv_sec != other.tv_sec ? (one.tv_sec < other.tv_sec ? 1 : -1)
                                      : (int)(other.tv_nsec - one.tv_nsec);
}

static void trim(const char *folder)
{
    g_auto(GStrv) names = folder_names(folder);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(CacheFile));
    for (char **name = names; *name; name++) {
        CacheFile file = {g_build_filename(folder, *name, NULL)};
        g_lstat(file.path, &file.status);
        g_array_append_val(files, file);
    }
    g_array_sort(files, newest_first);
    uint64_t total = 0;
    for (guint i = 0; i < files->len; i++) {
        CacheFile *file = &g_array_index(files, CacheFile, i);
        total += align_up((size_t)file->status.st_size, 4096);
        if (total > (uint64_t)CACHE_LIMIT_MEGABYTES << 20) {
            g_unlink(file->path);
        }
        g_free(file->path);
    }
}

bool replay_with_cache(const Side *side, const Crew *crew, const Replay *replay, Error *error)
{
    Cache cache = {side, replay};
    g_autofree char *program = parts_executable();
    if (side_prints(side) || !library_hash(program, &cache.program_hash, error)) {
        return replay_run(side, crew, replay, error);
    }
    cache.folder = g_build_filename(g_get_user_cache_dir(), "jitdeck", "results", NULL);
    bool finished = true;
    for (size_t index = 0; finished && index < replay->count;) {
        finished = look_up_segment(&cache, &index, error);
    }
    if (finished && cache.to_compile.count > 0) {
        Replay rest = {cache.to_compile.items, cache.to_compile.count, .visit = keep_outcome,
                       .state = &cache};
        finished = replay_run(side, crew, &rest, error);
        trim(cache.folder);
    }
    for (size_t i = 0; i < cache.shelves.count; i++) {
        shelf_free(&cache.shelves.items[i]);
    }
    free(cache.shelves.items);
    free(cache.to_compile.items);
    free(cache.indexes.items);
    g_free(cache.folder);
    return finished;
}
