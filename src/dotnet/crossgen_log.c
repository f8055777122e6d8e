#include "dotnet/crossgen_log.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    unsigned count;
    char *first;
} Sightings;

static void note_sighting(Sightings *sightings, const char *text)
{
    if (sightings->count++ == 0) {
        sightings->first = g_strchomp(g_strdup(text));
    }
}

static const char *text_after(const char *line, const char *marker)
{
    const char *found = strstr(line, marker);
    return found ? found + strlen(marker) : NULL;
}

// The methods that are only left to run time get an "Info" line, and are no fault.
static void read_log(FILE *log, Sightings *unreferenced, Sightings *invalid, Sightings *errors)
{
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, log) >= 0;) {
        const char *cause =
            g_str_has_prefix(line, "Warning: Method") ? text_after(line, " not compiled because: ") : NULL;
        const char *absent = cause ? text_after(cause, "Failed to load assembly ") : NULL;
        if (absent) {
            note_sighting(unreferenced, absent);
        } else if (cause) {
            note_sighting(invalid, cause);
        } else if (g_str_has_prefix(line, "Error: ")) {
            note_sighting(errors, text_after(line, "Error: "));
        } else if (g_str_has_prefix(line, "Unrecognized ") || g_str_has_prefix(line, "Unhandled ") ||
                   g_str_has_prefix(line, "You must install ")) {
            note_sighting(errors, line);
        }
    }
}

void crossgen_log_explain(const char *log_path, const char *assembly, CommandEnd end, GPtrArray *notes)
{
    Sightings unreferenced = {0};
    Sightings invalid = {0};
    Sightings errors = {0};
    FILE *log = fopen(log_path, "re");
    if (log) {
        read_log(log, &unreferenced, &invalid, &errors);
        fclose(log);
    }
    if (unreferenced.count > 0) {
        g_ptr_array_add(notes, g_strdup_printf("%s: crossgen2 left out %u method%s for want of a reference, "
                                               "such as %s; name the folder that holds it",
                                               assembly, unreferenced.count,
                                               unreferenced.count == 1 ? "" : "s", unreferenced.first));
    }
    if (invalid.count > 0) {
        g_ptr_array_add(notes,
                        g_strdup_printf("%s: crossgen2 left out %u method%s, the first because: %s", assembly,
                                        invalid.count, invalid.count == 1 ? "" : "s", invalid.first));
    }
    if (end.status != 0) {
        g_autofree char *status = g_strdup_printf("exit status %d", end.status);
        const char *cause = errors.first ? errors.first : end.signal ? g_strsignal(end.signal) : status;
        g_ptr_array_add(notes, g_strdup_printf("%s: crossgen2 failed: %s", assembly, cause));
    }
    g_free(unreferenced.first);
    g_free(invalid.first);
    g_free(errors.first);
}
