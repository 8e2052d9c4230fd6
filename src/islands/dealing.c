// Deals the host's elements out to the islands.
#include "islands/world.h"

#include "linalg/graph.h"

// -1 for an element that has been removed, and the count of islands for one that lies between them.
static int island_of_element(const world *w, const input_term *t, int element) {
    const int *stencil = input_term_stencil(t, element);
    if (!stencil) {
        return -1;
    }
    const int first = w->island_of.at[stencil[0]];
    for (int a = 1; w->islands.count > 1 && a < t->host.arity; a++) {
        if (w->island_of.at[stencil[a]] != first) {
            return w->islands.count;
        }
    }
    return first;
}

static bool sort_by_island(world *w, const input_term *t, dealt_term *dealt) {
    const int count = w->islands.count;
    if (!LIST_RESERVE(w->ctx, dealt->starts, count + 3) ||
        !LIST_RESERVE(w->ctx, dealt->elements, t->capacity)) {
        return false;
    }
    int *starts = memset(dealt->starts.at, 0, (count + 3) * sizeof *starts);
    for (int e = 0; e < t->host.count; e++) {
        const int k = island_of_element(w, t, e);
        starts[k + 2] += k >= 0;
    }
    dealt->bridges = starts[count + 2];
    counts_to_starts(count + 1, starts + 1);
    for (int e = 0; e < t->host.count; e++) {
        const int k = island_of_element(w, t, e);
        if (k >= 0) {
            dealt->elements.at[starts[k + 1]++] = e;
        }
    }
    return true;
}

bool dealing_update(world *w) {
    const int count = w->given.terms.count;
    if (!LIST_RESERVE(w->ctx, w->dealt, count)) {
        return false;
    }
    // Entries past the terms keep their memory for later ones.
    w->dealt.count = MAX(w->dealt.count, count);
    w->dealt_version++;
    for (int k = 0; k < count; k++) {
        const input_term *t = &w->given.terms.at[k];
        dealt_term *dealt = &w->dealt.at[k];
        if (dealt->id == t->id && dealt->wiring_seen == t->wiring_version &&
            dealt->grouping_seen == w->grouping_version) {
            continue;
        }
        dealt->wiring_seen = 0;
        if (!sort_by_island(w, t, dealt)) {
            return false;
        }
        dealt->id = t->id;
        dealt->wiring_seen = t->wiring_version;
        dealt->grouping_seen = w->grouping_version;
    }
    return true;
}

bool dealing_has_bridges(const world *w) {
    bool any = false;
    for (int k = 0; k < w->given.terms.count; k++) {
        any |= w->dealt.at[k].bridges > 0;
    }
    return any;
}

bool dealing_give(world *w, island *isle, bool *changed) {
    model *m = &isle->m;
    const unsigned before = m->term_version;
    *changed = false;
    if (isle->dealt_version == w->dealt_version) {
        return true;
    }
    model_drop_removed_terms(m);
    for (int k = 0; k < w->given.terms.count; k++) {
        const dealt_term *dealt = &w->dealt.at[k];
        const int *start = dealt->starts.at + isle->index;
        const int *elements = start[1] > start[0] ? dealt->elements.at + start[0] : NULL;
        if (!model_take_term(m, &w->given.terms.at[k], start[1] - start[0], elements)) {
            return false;
        }
    }
    isle->dealt_version = w->dealt_version;
    *changed = m->term_version != before;
    return true;
}

void dealing_give_touched(world *w) {
    EACH_INPUT_TERM(&w->given, t) {
        for (int k = 0; k < t->touched.count; k++) {
            const int index = island_of_element(w, t, t->touched.at[k]);
            if (index >= 0 && index < w->islands.count) {
                model_take_element(&w->islands.at[index]->m, t, t->touched.at[k]);
            }
        }
        t->touched.count = 0;
    }
}
