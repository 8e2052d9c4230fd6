// Deals the host's elements and contacts out to the islands.
#include "islands/world.h"

#include "linalg/graph.h"

// The count of islands for vertices that lie in several.
static int island_of_all(const world *w, int count, const int *vertices) {
    const int first = w->island_of.at[vertices[0]];
    for (int a = 1; w->islands.count > 1 && a < count; a++) {
        if (w->island_of.at[vertices[a]] != first) {
            return w->islands.count;
        }
    }
    return first;
}

// -1 for an element that has been removed.
static int island_of_element(const world *w, const input_term *t, int element) {
    const int *stencil = input_term_stencil(t, element);
    return stencil ? island_of_all(w, t->host.arity, stencil) : -1;
}

static bool sort_contacts(world *w) {
    dealt_contacts *dealt = &w->contacts;
    const int count = w->islands.count;
    if (!dealt->changed && dealt->grouping_seen == w->grouping_version) {
        return true;
    }
    if (!LIST_RESERVE(w->ctx, dealt->starts, count + 3)) {
        return false;
    }
    int *starts = memset(dealt->starts.at, 0, (count + 3) * sizeof *starts);
    EACH_GIVEN_CONTACT(w, c) { starts[island_of_all(w, (int)c->count, c->vertices) + 2]++; }
    dealt->bridges = starts[count + 2];
    counts_to_starts(count + 1, starts + 1);
    if (!LIST_RESERVE(w->ctx, dealt->sorted, starts[count + 2])) {
        return false;
    }
    EACH_GIVEN_CONTACT(w, c) {
        const int k = island_of_all(w, (int)c->count, c->vertices);
        dealt->sorted.at[starts[k + 1]++] = c;
        if (k == count) {
            memset(c->force, 0, sizeof c->force);
        }
    }
    dealt->changed = false;
    dealt->grouping_seen = w->grouping_version;
    dealt->version++;
    return true;
}

static bool give_contacts(const world *w, island *isle, bool *changed) {
    const dealt_contacts *dealt = &w->contacts;
    const int *start = dealt->starts.at + isle->index, count = start[1] - start[0];
    if (isle->contacts_version == dealt->version) {
        return true;
    }
    isle->contacts_version = dealt->version;
    return contacts_take(&isle->m, count, count ? dealt->sorted.at + start[0] : NULL, !isle->begun,
                         changed);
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
    return sort_contacts(w);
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
    const bool ok = give_contacts(w, isle, changed);
    *changed |= m->term_version != before;
    return ok;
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

// An island that has yet to take the latest list points into an older one.
int dealing_report_contacts(world *w, bool final) {
    int pushing = 0;
    EACH_ISLAND(w, isle) {
        if (isle->contacts_version == w->contacts.version) {
            pushing += contacts_report(&isle->m, final ? isle->e.now.x : NULL);
        }
    }
    return pushing;
}
