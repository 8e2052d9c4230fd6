#include "linalg/bundles.h"

#include <limits.h>

void bundles_clear(context *ctx, bundles *b) {
    arena_clear(ctx, &b->list.memory);
    arena_clear(ctx, &b->members.memory);
    arena_clear(ctx, &b->stops.memory);
    arena_clear(ctx, &b->rows.memory);
    *b = (bundles){0};
}

void bundles_empty(bundles *b) {
    b->list.count = b->members.count = b->stops.count = b->rows.count = 0;
}

bool bundles_hold(const bundles *b, int count, const int *vertices) {
    bool same = b->members.count == count;
    for (int k = 0; same && k < count; k++) {
        same = vertices[b->members.at[k].index] == b->members.at[k].vertex;
    }
    return same;
}

// Undoes a last bundle of very few, so that adding vertices one by one does not leave a bundle for
// each. Returns the first member that has no bundle.
static int reopen_last(bundles *b, int size) {
    const bundle *last = b->list.count ? list_end(b->list) - 1 : NULL;
    if (!last || last->member_count > size / 8) {
        return b->members.count;
    }
    b->list.count--;
    b->stops.count = last->first_stop;
    b->rows.count = last->first_row;
    return last->first_member;
}

// The lowest supernode at the head of any path, with the loads that reach it. Moves those paths on.
static bundle_stop next_stop(const symbolic *s, int count, int *heads) {
    bundle_stop next = {.supernode = INT_MAX};
    for (int k = 0; k < count; k++) {
        if (heads[k] >= 0 && heads[k] < next.supernode) {
            next = (bundle_stop){.supernode = heads[k], .loads.begin = 3 * k};
        }
    }
    for (int k = 0; k < count; k++) {
        if (heads[k] == next.supernode) {
            heads[k] = s->supernodes[heads[k]].parent;
            next.loads.end = 3 * (k + 1);
        }
    }
    return next;
}

static bool add_bundle(context *ctx, bundles *b, const symbolic *s, int first_member, int count) {
    bundle made = {first_member, count, .first_stop = b->stops.count, .first_row = b->rows.count};
    int heads[MOST_LOADS / 3];
    for (int k = 0; k < count; k++) {
        const int column = b->members.at[first_member + k].column;
        heads[k] = column < 0 ? -1 : s->supernode_of[column];
    }
    for (bundle_stop next = next_stop(s, count, heads); next.supernode != INT_MAX;
         next = next_stop(s, count, heads)) {
        if (!LIST_RESERVE(ctx, b->stops, b->stops.count + 1)) {
            return false;
        }
        next.row = made.row_count;
        b->stops.at[b->stops.count++] = next;
        made.stop_count++;
        made.row_count += s->dimension * s->supernodes[next.supernode].width;
    }
    if (!LIST_RESERVE(ctx, b->list, b->list.count + 1)) {
        return false;
    }
    b->list.at[b->list.count++] = made;
    b->rows.count += made.row_count;
    return true;
}

// Neighbours in the elimination order share most of their paths, so they go together.
bool bundles_add(context *ctx, bundles *b, const symbolic *s, int size, int count,
                 const int *vertices, int *first_new) {
    if (!LIST_RESERVE(ctx, b->members, count)) {
        return false;
    }
    const int first = reopen_last(b, size);
    bundle_member *members = b->members.at;
    for (int index = b->members.count; index < count; index++) {
        const int v = vertices[index], column = v < s->vertex_count ? s->column[v] : -1;
        int k = index;
        for (; k > first && members[k - 1].column > column; k--) {
            members[k] = members[k - 1];
        }
        members[k] = (bundle_member){v, column, index};
    }
    b->members.count = count;
    *first_new = b->list.count;
    for (int k = first; k < count; k += size) {
        if (!add_bundle(ctx, b, s, k, MIN(size, count - k))) {
            return false;
        }
    }
    return LIST_RESERVE(ctx, b->rows, b->rows.count);
}
