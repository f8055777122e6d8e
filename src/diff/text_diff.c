// libgit2 needs twenty other libraries, which take longer to load than all the rest of jitdeck's start. So
// the code that uses it is a module, which is loaded for the first diff.
#include "diff/text_diff.h"

#include "os/library.h"
#include "os/parts.h"

#include <glib.h>

static Error failure;

char *text_diff(const char *base, const char *diff, unsigned context)
{
    static TextDiffFunction *function;
    if (!function && !*failure.message) {
        g_autofree char *path = parts_find("libjitdeck-text-diff.so", &failure);
        void *module = path ? library_open(path, &failure) : NULL;
        *(void **)&function = module ? library_symbol(module, "text_diff_by_libgit2") : NULL;
    }
    return function ? function(base, diff, context) : g_strdup("@@ cannot compare the texts @@\n");
}

bool text_diff_has_worked(Error *error)
{
    return !*failure.message || FAIL(error, "cannot compare listings: %s", failure.message);
}
