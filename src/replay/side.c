#include "replay/side.h"

#include "dotnet/crossgen_target.h"
#include "dotnet/jits.h"
#include "iface/versions.h"
#include "os/library.h"
#include "replay/worker.h"

typedef struct {
    const Configuration *configuration;
    bool is_cast;
    bool is_recorder;
} Casting;

typedef struct {
    char *path;
    uint64_t hash;
    char guid[GUID_TEXT_SIZE]; // empty until it has been started
} JitFacts;

struct Side {
    const GPtrArray *decks;
    Casting **castings;         // by deck, then by session
    GHashTable *configurations; // a set, by hash and target
    Arena arena;
    char *label;
    GPtrArray *notes;
    bool prints;
    bool writes_files;
    // While it is made.
    const SideRequest *request;
    GHashTable *jits;   // from a path to its JitFacts
    GHashTable *chosen; // from what a session says of its JIT to one of those
    GPtrArray *installed;
};

static guint hash_configuration(const void *key)
{
    return (guint)((const Configuration *)key)->hash;
}

static gboolean same_configuration(const void *left, const void *right)
{
    const Configuration *one = left;
    const Configuration *other = right;
    return one->hash == other->hash && one->target_os == other->target_os;
}

static Side *side_over(const GPtrArray *decks)
{
    Side *side = g_new0(Side, 1);
    side->decks = decks;
    side->castings = arena_take(&side->arena, decks->len * sizeof *side->castings);
    for (guint i = 0; i < decks->len; i++) {
        const Deck *deck = decks->pdata[i];
        side->castings[i] = arena_zeroed(&side->arena, deck->sessions.count * sizeof(Casting));
    }
    side->configurations = g_hash_table_new(hash_configuration, same_configuration);
    side->notes = g_ptr_array_new_with_free_func(g_free);
    side->jits = g_hash_table_new(g_str_hash, g_str_equal);
    side->chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return side;
}

void side_free(Side *side)
{
    if (!side) {
        return;
    }
    g_hash_table_unref(side->configurations);
    g_hash_table_unref(side->jits);
    g_hash_table_unref(side->chosen);
    g_clear_pointer(&side->installed, g_ptr_array_unref);
    g_ptr_array_unref(side->notes);
    g_free(side->label);
    arena_free(&side->arena);
    g_free(side);
}

static Settings keep_settings(Side *side, Settings recorded, Settings options)
{
    const char **merged = settings_for_replay(recorded, options);
    size_t count = settings_count(merged);
    const char **kept = arena_zeroed(&side->arena, (count + 1) * sizeof *kept);
    for (size_t i = 0; i < count; i++) {
        kept[i] = arena_copy(&side->arena, merged[i], strlen(merged[i]));
    }
    free((void *)merged);
    return kept;
}

static bool try_start(const Configuration *configuration, char guid[GUID_TEXT_SIZE], Error *error)
{
    Worker worker;
    bool started = worker_start(&worker, configuration, NULL, 0, guid, error);
    worker_stop(&worker);
    return started;
}

bool jit_probe(const char *path, char guid[GUID_TEXT_SIZE], Error *error)
{
    return try_start(&(Configuration){.jit_path = path}, guid, error);
}

bool jit_takes_option(const char *path, const char *option)
{
    const char *options[] = {option, NULL};
    char guid[GUID_TEXT_SIZE];
    return try_start(&(Configuration){.jit_path = path, .options = options, .checks_options = true}, guid,
                     &(Error){0});
}

// `guid` is the JIT's where that is known already.
static const JitFacts *learn_of_jit(Side *side, const char *path, const char *guid, Error *error)
{
    JitFacts *jit = g_hash_table_lookup(side->jits, path);
    if (jit) {
        return jit;
    }
    jit = arena_zeroed(&side->arena, sizeof *jit);
    jit->path = arena_copy(&side->arena, path, strlen(path));
    g_strlcpy(jit->guid, guid ? guid : "", sizeof jit->guid);
    if (!library_hash(path, &jit->hash, error) || (!guid && !jit_probe(path, jit->guid, error))) {
        return NULL;
    }
    g_hash_table_insert(side->jits, jit->path, jit);
    return jit;
}

// Crossgen2 has a library for each target. A deck chooses only among those names.
static const char *library_of(const Session *session)
{
    const CrossgenTarget *target = crossgen_target_of_session(session);
    const char *name = target ? crossgen_target_library(target) : basename(session->jit_path);
    return session->ahead_of_time && jits_is_library_name(name) ? name : JIT_LIBRARY;
}

static const JitFacts *find_recording_jit(Side *side, const Session *session, Error *error)
{
    side->installed = side->installed ? side->installed : jits_list();
    for (guint i = 0; i < side->installed->len; i++) {
        const JitFile *file = side->installed->pdata[i];
        if (g_strcmp0(file->build_id, session->jit_build_id) == 0) {
            return learn_of_jit(side, file->path, session->interface->guid, error);
        }
    }
    for (guint i = 0; i < side->installed->len; i++) {
        const JitFile *file = side->installed->pdata[i];
        const JitFacts *jit = strcmp(file->library, library_of(session)) == 0
                                  ? learn_of_jit(side, file->path, NULL, error)
                                  : NULL;
        if (jit && strcmp(jit->guid, session->interface->guid) == 0) {
            g_ptr_array_add(side->notes,
                            g_strdup_printf("The JIT that was recorded, %s, is not among those installed. "
                                            "%s has its interface and stands in for it.",
                                            session->jit_path, file->path));
            return jit;
        }
    }
    error_set(error, STATUS_NO_JIT,
              "no installed JIT has the interface of .NET %s (%s), which was recorded from %s; name one",
              session->interface->name, session->interface->guid, session->jit_path);
    return NULL;
}

static const JitFacts *find_jit(Side *side, const Session *session, Error *error)
{
    const char *name = side->request->jit;
    g_autofree char *key =
        name ? g_strdup(library_of(session))
             : g_strjoin(" ", session->interface->guid, session->jit_build_id, library_of(session), NULL);
    const JitFacts *jit = g_hash_table_lookup(side->chosen, key);
    if (jit) {
        return jit;
    }
    g_autofree char *path = name ? jits_resolve(name, library_of(session), error) : NULL;
    jit = !name  ? find_recording_jit(side, session, error)
          : path ? learn_of_jit(side, path, NULL, error)
                 : NULL;
    g_hash_table_insert(side->chosen, g_steal_pointer(&key), (void *)jit);
    return jit;
}

// Sets the error where it does not.
static bool fits(const JitFacts *jit, const Session *session, Error *error)
{
    const Interface *recorded = session->interface;
    const Interface *interface = versions_find(jit->guid);
    if (!interface) {
        return FAIL_WITH(
            error, STATUS_NO_JIT,
            "%s has the interface %s, which jitdeck does not know; the deck has .NET %s (%s), and "
            "--interface FILE can describe the difference",
            jit->path, jit->guid, recorded->name, recorded->guid);
    }
    return versions_replays(interface, recorded->guid) ||
           FAIL_WITH(error, STATUS_NO_JIT,
                     "%s has the interface of .NET %s (%s), and the deck that of .NET %s (%s)", jit->path,
                     interface->name, interface->guid, recorded->name, recorded->guid);
}

// Free it with g_free.
static const char **options_beside(const SideRequest *request, Settings recorded)
{
    size_t count = 0;
    const char **options =
        g_new0(const char *, settings_count(request->defaults) + settings_count(request->options) + 1);
    for (Settings option = request->defaults; option && *option; option++) {
        if (setting_only_prints(*option) || !settings_find(recorded, *option)) {
            options[count++] = *option;
        }
    }
    for (Settings option = request->options; option && *option; option++) {
        options[count++] = *option;
    }
    return options;
}

static const Configuration *configure(Side *side, const JitFacts *jit, const Session *session, Error *error)
{
    const SideRequest *request = side->request;
    Settings recorded = request->ignores_recorded_settings ? NULL : session->settings;
    g_autofree const char **options = options_beside(request, recorded);
    const char **settings = settings_for_replay(recorded, options);
    Configuration wanted = {jit->path, .target_os = session->target_os,
                            .hash = configuration_hash(jit->hash, settings)};
    free((void *)settings);
    Configuration *configuration = g_hash_table_lookup(side->configurations, &wanted);
    if (configuration) {
        return configuration;
    }
    configuration = arena_copy(&side->arena, &wanted, sizeof wanted);
    configuration->settings = keep_settings(side, recorded, options);
    configuration->options = keep_settings(side, NULL, options);
    const char *description = versions_find(jit->guid)->text;
    configuration->interface_hash = XXH3_64bits(description, strlen(description));
    g_hash_table_add(side->configurations, configuration);
    wanted = *configuration;
    wanted.checks_options = true;
    char guid[GUID_TEXT_SIZE];
    bool is_sound = !*wanted.options || request->allows_unread_options || try_start(&wanted, guid, error);
    return is_sound ? configuration : NULL;
}

static Casting *casting_of(const Side *side, ContextRef context)
{
    return &side->castings[context.deck]
                          [deck_segment_of(side->decks->pdata[context.deck], context.number)->session];
}

static bool cast(Side *side, const GArray *contexts, Error *error)
{
    Error misfit = {0};
    for (guint i = 0; i < contexts->len; i++) {
        ContextRef context = g_array_index(contexts, ContextRef, i);
        Casting *casting = casting_of(side, context);
        if (casting->is_cast) {
            continue;
        }
        casting->is_cast = true;
        const Session *session = side_session(side, context);
        const JitFacts *jit = find_jit(side, session, error);
        if (jit && !fits(jit, session, &misfit)) {
            continue;
        }
        casting->configuration = jit ? configure(side, jit, session, error) : NULL;
        if (!casting->configuration) {
            return false;
        }
        casting->is_recorder = casting->configuration->hash == configuration_of_recording(session);
    }
    if (*misfit.message && g_hash_table_size(side->configurations) == 0) {
        *error = misfit;
        return false;
    }
    if (*misfit.message) {
        g_ptr_array_add(side->notes, g_strdup_printf("Some contexts count as missing: %s.", misfit.message));
    }
    return true;
}

Side *side_new(const SideRequest *request, const GPtrArray *decks, const GArray *contexts, Error *error)
{
    g_autoptr(Side) side = side_over(decks);
    side->request = request;
    GString *label = g_string_new(request->jit ? request->jit : "the recording JIT");
    g_autofree const char **options = options_beside(request, NULL);
    for (Settings option = options; *option; option++) {
        g_string_append_printf(label, " %s", *option);
        side->prints |= setting_only_prints(*option);
        side->writes_files |= setting_names_file(*option);
    }
    side->label = g_string_free(label, FALSE);
    return cast(side, contexts, error) ? g_steal_pointer(&side) : NULL;
}

static Settings add_listing_options(Side *side, Settings settings, bool diffable)
{
    GPtrArray *options = g_ptr_array_new();
    g_ptr_array_add(options, "JitDisasm=*");
    g_ptr_array_add(options, diffable ? "JitDisasmDiffable=1" : "JitDisasmDiffable=0");
    for (; *settings; settings++) {
        if (!setting_names_file(*settings)) {
            g_ptr_array_add(options, (void *)*settings);
        }
    }
    g_ptr_array_add(options, NULL);
    Settings kept = keep_settings(side, NULL, (Settings)options->pdata);
    g_ptr_array_unref(options);
    return kept;
}

Side *side_for_listings(const Side *side, bool diffable)
{
    Side *lister = side_over(side->decks);
    lister->prints = true;
    lister->label = g_strdup(side->label);
    for (guint i = 0; i < side->decks->len; i++) {
        const Deck *deck = side->decks->pdata[i];
        for (size_t session = 0; session < deck->sessions.count; session++) {
            Casting casting = side->castings[i][session];
            Configuration *listing = casting.configuration
                                         ? g_hash_table_lookup(lister->configurations, casting.configuration)
                                         : NULL;
            if (casting.configuration && !listing) {
                listing = arena_copy(&lister->arena, casting.configuration, sizeof *listing);
                listing->settings = add_listing_options(lister, listing->settings, diffable);
                listing->options = add_listing_options(lister, listing->options, diffable);
                g_hash_table_add(lister->configurations, listing);
            }
            casting.configuration = listing;
            lister->castings[i][session] = casting;
        }
    }
    return lister;
}

const GPtrArray *side_decks(const Side *side)
{
    return side->decks;
}

const Session *side_session(const Side *side, ContextRef context)
{
    const Deck *deck = side->decks->pdata[context.deck];
    return &deck->sessions.items[deck_segment_of(deck, context.number)->session];
}

const Configuration *side_configuration(const Side *side, ContextRef context)
{
    return casting_of(side, context)->configuration;
}

bool side_is_recorder(const Side *side, ContextRef context)
{
    return casting_of(side, context)->is_recorder;
}

bool side_has_own_flags(const Side *side, ContextRef context)
{
    const Casting *casting = casting_of(side, context);
    const Session *session = side_session(side, context);
    if (casting->is_recorder || session->ahead_of_time) {
        return true;
    }
    return casting->configuration && session_find_variant(session, casting->configuration->hash) != SIZE_MAX;
}

void side_share_configuration(const Side *side, ContextRef context, ContextRef equivalent)
{
    Casting *casting = casting_of(side, context);
    if (!casting->is_cast) {
        *casting = *casting_of(side, equivalent);
    }
}

bool side_prints(const Side *side)
{
    return side->prints;
}

bool side_writes_files(const Side *side)
{
    return side->writes_files;
}

const char *side_label(const Side *side)
{
    return side->label;
}

uint64_t side_hash(const Side *side)
{
    uint64_t sum = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, side->configurations);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        sum += ((const Configuration *)key)->hash;
    }
    return sum;
}

const GPtrArray *side_notes(const Side *side)
{
    return side->notes;
}
