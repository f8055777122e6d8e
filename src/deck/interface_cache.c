#include "deck/interface_cache.h"

#include <glib.h>

typedef struct {
    Interface *interface;
    size_t reference_count;
} CachedInterface;

static GMutex cache_lock;
static GHashTable *cache; // from Interface.text to CachedInterface

Interface *interface_cache_acquire(const char *text, Error *error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache_lock);
    if (!cache) {
        cache = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    }
    CachedInterface *cached = g_hash_table_lookup(cache, text);
    if (!cached) {
        Interface *interface = interface_parse("", text, error);
        if (!interface) {
            return NULL;
        }
        cached = g_new0(CachedInterface, 1);
        cached->interface = interface;
        g_hash_table_insert(cache, (char *)interface->text, cached);
    }
    cached->reference_count++;
    return cached->interface;
}

void interface_cache_release(Interface *interface)
{
    if (!interface) {
        return;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache_lock);
    CachedInterface *cached = g_hash_table_lookup(cache, interface->text);
    if (--cached->reference_count == 0) {
        g_hash_table_remove(cache, interface->text);
        interface_free(interface);
    }
}
