#include "cli/compat/superpmi.h"

#include "cli/compat/superpmi_log.h"
#include "cli/print.h"

Side *superpmi_side(const SuperpmiJob *job, const SuperpmiJit *jit, const GPtrArray *decks,
                    const GArray *contexts, Error *error)
{
    SideRequest request = {.jit = jit->jit,
                           .options = (Settings)jit->forced->pdata,
                           .defaults = (Settings)jit->defaults->pdata,
                           .ignores_recorded_settings = job->ignores_stored_settings,
                           .allows_unread_options = true};
    Side *side = side_new(&request, decks, contexts, error);
    if (!side) {
        error->status = STATUS_NO_JIT;
    }
    for (guint i = 0; side && i < side_notes(side)->len; i++) {
        log_line(LOG_WARNING, "%s", (const char *)side_notes(side)->pdata[i]);
    }
    return side;
}

// Scripts gather assertions from lines of just this form.
static bool tell_assertion(uint32_t number, const char *detail)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(.*) \\((.*):(\\d+)\\)$", detail, G_REGEX_DOTALL | G_REGEX_RAW, 0);
    bool is_assertion = g_strv_length(parts) >= 4;
    if (is_assertion) {
        log_line(LOG_ISSUE, "<ASSERT> #%u %s (%s) - %s", number, parts[2], parts[3], g_strchomp(parts[1]));
    }
    return is_assertion;
}

void superpmi_tell(const SuperpmiJob *job, size_t jit, uint32_t number, const ContextHead *head,
                   const Outcome *outcome)
{
    print_jit_output(stdout, outcome->printed);
    SuperpmiResult result = superpmi_result(outcome);
    if (result == SUPERPMI_MISS) {
        log_line(LOG_MISSING, "Method context %u failed to replay: the deck has no answer for %s", number,
                 outcome->detail);
    } else if (result == SUPERPMI_ERROR) {
        if (!tell_assertion(number, outcome->detail)) {
            log_line(LOG_ERROR, "%s: %s", head->name, outcome->detail);
        }
        const char *culprit = !job->jits[1].jit ? "" : jit == 0 ? " by JIT1" : " by JIT2";
        log_line(LOG_ERROR, "Method %u of size %u failed to load and compile correctly%s (%s).", number,
                 head->il_bytes, culprit, job->jits[jit].jit);
    }
}
