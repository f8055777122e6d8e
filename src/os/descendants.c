#include "os/descendants.h"

#include "os/folder.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_INTERVAL_MS = 10
};

static bool is_child(pid_t process_id)
{
    return waitid(P_PID, (id_t)process_id, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

// /proc/self/task/*/children needs a kernel option, so this tests each process instead.
static GArray *list_children(void)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_auto(GStrv) names = folder_names("/proc");
    for (char **name = names; *name; name++) {
        pid_t process_id = (pid_t)strtol(*name, NULL, 10);
        if (process_id > 0 && is_child(process_id)) {
            g_array_append_val(children, process_id);
        }
    }
    return children;
}

GArray *descendants_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return list_children();
}

static bool contains_process(const GArray *process_ids, pid_t process_id)
{
    for (guint i = 0; i < process_ids->len; i++) {
        if (g_array_index(process_ids, pid_t, i) == process_id) {
            return true;
        }
    }
    return false;
}

static char *describe_process(pid_t process_id)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/comm", (int)process_id);
    g_autofree char *name = NULL;
    g_file_get_contents(path, &name, NULL, NULL);
    return g_strdup_printf("%s (process %d)", name ? g_strchomp(name) : "a program", (int)process_id);
}

// Returns whether it reaped a child, whose own children may then have been adopted.
static bool find_survivors(const GArray *known_children, GPtrArray *survivors)
{
    g_autoptr(GArray) children = list_children();
    bool has_reaped = false;
    for (guint i = 0; i < children->len; i++) {
        pid_t child = g_array_index(children, pid_t, i);
        if (contains_process(known_children, child)) {
            continue;
        }
        if (waitpid(child, NULL, WNOHANG) == 0) {
            g_ptr_array_add(survivors, describe_process(child));
        } else {
            has_reaped = true;
        }
    }
    return has_reaped;
}

GPtrArray *descendants_list_survivors(const GArray *known_children, unsigned timeout_ms)
{
    GPtrArray *survivors = g_ptr_array_new_with_free_func(g_free);
    for (unsigned waited_ms = 0;; waited_ms += POLL_INTERVAL_MS) {
        bool has_reaped = find_survivors(known_children, survivors);
        if (survivors->len > 0 ? waited_ms >= timeout_ms : !has_reaped) {
            break;
        }
        g_ptr_array_set_size(survivors, 0);
        g_usleep((gulong)POLL_INTERVAL_MS * 1000);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return survivors;
}
