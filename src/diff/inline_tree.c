#include "diff/inline_tree.h"

#include "deck/names.h"
#include "iface/visit.h"

// The JIT screens a method's calls as it imports the method, and names that method as the caller. Then it
// tries the candidates depth first, and names the root as the caller of them all. A callee's own calls are
// screened during its try, so they come just before its verdict. A guess at a virtual call or a delegate is
// screened under the name of what was called, and tried under that of the guess.

// CorInfoInline. A refusal is negative.
enum {
    VERDICT_INLINED = 0,
    VERDICT_ROOT_IS_INLINABLE = 1,
    VERDICT_CANDIDATE = 2,
    MAX_DEPTH = 200,
    MAX_SEARCH = 1 << 12,
};

typedef struct {
    const Context *context;
    const Interface *spelling;
    GNode *root;
    GQueue screened; // during the try at hand
    GQueue waiting;  // candidates, the next to be tried first
    WordMap surplus; // for each callee, its candidates less its verdicts
    bool has_tried;
} Grower;

static void site_describe(const Grower *grower, InlineSite *site, const Decision *decision)
{
    g_clear_pointer(&site->callee, g_free);
    if (decision->callee) {
        GString *name = g_string_new(NULL);
        name_method(name, grower->context, decision->callee, grower->spelling);
        site->callee = g_string_free(name, FALSE);
    }
    site->handle = decision->callee;
    site->outcome = decision->verdict == VERDICT_INLINED     ? INLINE_DONE
                    : decision->verdict == VERDICT_CANDIDATE ? INLINE_UNTRIED
                                                             : INLINE_REFUSED;
    g_free(site->reason);
    site->reason = g_strdup(decision->reason);
}

static GNode *node_new(const Grower *grower, const Decision *decision)
{
    InlineSite *site = g_new0(InlineSite, 1);
    site_describe(grower, site, decision);
    return g_node_new(site);
}

static gboolean free_site(GNode *node, void *unused)
{
    (void)unused;
    InlineSite *site = node->data;
    g_free(site->callee);
    g_free(site->guarded);
    g_free(site->reason);
    g_free(site);
    return FALSE;
}

void inline_tree_free(GNode *tree)
{
    if (tree) {
        g_node_traverse(tree, G_POST_ORDER, G_TRAVERSE_ALL, -1, free_site, NULL);
        g_node_destroy(tree);
    }
}

static InlineSite *site_of(const GNode *node)
{
    return node->data;
}

// Without its class, or the interface that an explicit implementation spells out.
static const char *simple_name(const Context *context, uint64_t method)
{
    const Interface *interface = context->session->interface;
    const Entry *entry = entries_find_call(context_naming(context, method), interface->known.printMethodName);
    const char *name = entry ? (const char *)entry_value(interface, entry, "result").bytes.data : NULL;
    const char *dot = name ? strrchr(name, '.') : NULL;
    return dot ? dot + 1 : name ? name : "";
}

static int64_t *surplus_of(Grower *grower, uint64_t callee)
{
    return (int64_t *)word_map_slot(&grower->surplus, callee | 1);
}

static GList *find_waiting(Grower *grower, const Decision *decision)
{
    bool is_try = decision->verdict == VERDICT_INLINED || grower->screened.length > 0;
    bool may_be_guess = decision->callee && *surplus_of(grower, decision->callee) < 0;
    GList *fallback = NULL;
    size_t steps = 0;
    for (GList *link = grower->waiting.head; link && steps < MAX_SEARCH; link = link->next, steps++) {
        uint64_t called = site_of(link->data)->handle;
        if (called && called == decision->callee) {
            return link;
        }
        if (may_be_guess && *surplus_of(grower, called) > 0) {
            const char *name = simple_name(grower->context, called);
            if (strcmp(name, simple_name(grower->context, decision->callee)) == 0) {
                return link;
            }
            // Neither a delegate nor a call through a generic lookup has a name to go by.
            bool is_nameless = !called || strcmp(name, "Invoke") == 0;
            fallback = !fallback && is_nameless && (is_try || grower->has_tried) ? link : fallback;
        }
    }
    return fallback;
}

static void add_to_root(Grower *grower, GNode *node)
{
    site_of(node)->is_late = grower->has_tried;
    g_node_prepend(grower->root, node);
    if (site_of(node)->outcome == INLINE_UNTRIED) {
        (grower->has_tried ? g_queue_push_head : g_queue_push_tail)(&grower->waiting, node);
    }
}

static void end_try(Grower *grower, GList *candidate, const Decision *decision)
{
    GNode *node = candidate ? candidate->data : node_new(grower, decision);
    if (candidate) {
        g_queue_delete_link(&grower->waiting, candidate);
        InlineSite *site = site_of(node);
        if (site->handle != decision->callee) {
            --*surplus_of(grower, site->handle);
            ++*surplus_of(grower, decision->callee);
            site->guarded = g_strdup(inline_callee_name(site));
        }
        site_describe(grower, site, decision);
    } else {
        add_to_root(grower, node);
    }
    grower->has_tried |= decision->verdict == VERDICT_INLINED;
    bool keeps_calls = decision->verdict == VERDICT_INLINED && g_node_depth(node) < MAX_DEPTH;
    for (GNode *call; (call = g_queue_pop_tail(&grower->screened));) {
        if (!keeps_calls) {
            inline_tree_free(call);
        } else if (site_of(g_node_prepend(node, call))->outcome == INLINE_UNTRIED) {
            g_queue_push_head(&grower->waiting, call);
        }
    }
}

static bool may_end_try(const Decision *decision, uint64_t root)
{
    return decision->verdict <= VERDICT_INLINED && decision->caller == root;
}

GNode *inline_tree_new(const Context *context, Bytes decisions, const Interface *spelling)
{
    uint64_t method = context_method(context);
    Grower grower = {context, spelling};
    grower.root = node_new(&grower, &(Decision){.callee = method, .reason = ""});
    Decision decision;
    for (Cursor cursor = cursor_over(decisions); result_next_decision(&cursor, &decision);) {
        if (!decision.is_tail_call) {
            *surplus_of(&grower, decision.callee) +=
                (decision.verdict == VERDICT_CANDIDATE) - may_end_try(&decision, method);
        }
    }
    for (Cursor cursor = cursor_over(decisions); result_next_decision(&cursor, &decision);) {
        // Ahead of time, the JIT also judges the method itself, with no caller.
        if (decision.is_tail_call || !decision.caller || decision.verdict == VERDICT_ROOT_IS_INLINABLE) {
            continue;
        }
        bool may_end = may_end_try(&decision, method);
        GList *candidate = may_end ? find_waiting(&grower, &decision) : NULL;
        if (decision.caller != method) {
            g_queue_push_tail(&grower.screened, node_new(&grower, &decision));
        } else if (candidate || decision.verdict == VERDICT_INLINED || (may_end && grower.screened.length)) {
            end_try(&grower, candidate, &decision);
        } else {
            add_to_root(&grower, node_new(&grower, &decision));
        }
    }
    g_queue_clear_full(&grower.screened, (GDestroyNotify)inline_tree_free);
    g_queue_clear(&grower.waiting);
    word_map_free(&grower.surplus);
    g_node_reverse_children(grower.root);
    return grower.root;
}

const char *inline_outcome_name(InlineOutcome outcome)
{
    return outcome == INLINE_DONE ? "inlined" : outcome == INLINE_REFUSED ? "not inlined" : "not tried";
}

const char *inline_callee_name(const InlineSite *site)
{
    return site->callee ? site->callee : "an indirect call";
}
