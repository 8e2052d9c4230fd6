// Where each front lies in memory.
#include "linalg/frontal.h"

enum {
    PIECES_PER_WORKER = 3, // evens out their loads
    FINE_PIECES = 64,      // an instalment misses its share by about one piece
    // A kept front stands for the entries of the factor that its loss would have computed again. It
    // may take this many floats for each, which bounds the memory of all.
    KEPT_FLOATS_PER_ENTRY = 4,
    LEAST_KEPT_ENTRIES = 8192 // fewer are computed in cache as soon as they are read from memory
};

// Vector loads run a little past a front, and must not reach one that another thread writes.
static size_t front_floats(const frontal *f, const front *own) {
    return f->style.square ? (size_t)round_up(own->size, GRANULE) * own->size + 2 * GRANULE
                           : strip_offset(strip_count(own)) + GRANULE;
}

static void link_to_parent(frontal *f, int k, int *parent_rows) {
    const symbolic *s = f->s;
    const supernode *node = &s->supernodes[k];
    front *own = &f->fronts[k], *parent = &f->fronts[node->parent];
    own->next_sibling = parent->first_child;
    parent->first_child = k;
    own->parent_rows = parent_rows;
    for (int r = node->width, match = 0; r < node->height; r++) {
        while (s->supernodes[node->parent].rows[match] != node->rows[r]) {
            match++;
        }
        for (int axis = 0; axis < s->dimension; axis++) {
            *parent_rows++ = parent->padding + s->dimension * match + axis;
        }
    }
}

// A front lives until its parent is done. Fronts of odd and of even depth go on two stacks, so that
// a parent never sits on its children. The stacks grow from the two ends of one space.
typedef struct {
    size_t height[2], peak;
} stacks;

static void push_front(frontal *f, int k, const bool *odd, const bool *stacked, stacks *on) {
    f->fronts[k].offset = on->height[odd[k]];
    on->height[odd[k]] += stacked[k] ? front_floats(f, &f->fronts[k]) : 0;
    on->peak = MAX(on->peak, on->height[0] + on->height[1]);
    for (int child = f->fronts[k].first_child; child >= 0; child = f->fronts[child].next_sibling) {
        on->height[odd[child]] -= stacked[child] ? front_floats(f, &f->fronts[child]) : 0;
    }
}

// Subtrees are worked in private stacks. Their tops wait in shared memory, after all the stacks.
// Returns the floats of both, and where the private stacks start.
static size_t place_fronts(frontal *f, int workers, bool *odd, bool *stacked, size_t *private_at) {
    const symbolic *s = f->s;
    const branches *tree = &f->tree;
    for (int k = s->supernode_count - 1; k >= 0; k--) {
        odd[k] = s->supernodes[k].parent >= 0 && !odd[s->supernodes[k].parent];
    }
    stacks trunk = {0}, subtree = {0};
    for (const branch *own = tree->list; own < tree->list + tree->count; own++) {
        f->fronts[own->last].shared = true;
        for (int k = own->first; k <= own->last; k++) {
            stacked[k] = !f->fronts[k].kept && (own->trunk || k < own->last);
            push_front(f, k, odd, stacked, own->trunk ? &trunk : &subtree);
        }
    }
    f->private_size = subtree.peak;
    // A factorisation in one go ends every subtree before it begins the trunk, so they share space.
    *private_at = f->style.fine || f->style.square ? trunk.peak : 0;
    size_t shared_size = MAX(trunk.peak, *private_at + workers * subtree.peak);
    for (int k = 0; k < s->supernode_count; k++) {
        front *own = &f->fronts[k];
        if (own->kept) {
            own->shared = false;
        } else if (!stacked[k]) {
            own->offset = shared_size;
            shared_size += front_floats(f, own);
        } else if (odd[k]) {
            own->offset =
                (own->shared ? trunk.peak : subtree.peak) - own->offset - front_floats(f, own);
        }
    }
    return shared_size;
}

// The choice looks only at a front's own subtree, so it stands wherever that does.
static void choose_kept(frontal *f, double *entries_at_stake) {
    const symbolic *s = f->s;
    for (int k = 0; k < s->supernode_count; k++) {
        const supernode *node = &s->supernodes[k];
        front *own = &f->fronts[k];
        const double entries = entries_at_stake[k] + supernode_entries(s->dimension, node);
        if (node->parent >= 0) {
            own->kept = entries >= LEAST_KEPT_ENTRIES &&
                        (double)front_floats(f, own) <= KEPT_FLOATS_PER_ENTRY * entries;
            entries_at_stake[node->parent] += own->kept ? 0 : entries;
        }
    }
}

static void shape_fronts(frontal *f, int *parent_rows) {
    const int d = f->s->dimension;
    for (int k = f->s->supernode_count - 1; k >= 0; k--) {
        const supernode *node = &f->s->supernodes[k];
        const int pivots = round_up(d * node->width, TILE_WIDTH),
                  padding = pivots - d * node->width;
        f->fronts[k] = (front){.padding = padding,
                               .pivots = pivots,
                               .size = padding + d * node->height,
                               .first_child = -1,
                               .next_sibling = -1};
        if (node->parent >= 0) {
            link_to_parent(f, k, parent_rows);
            parent_rows += d * (node->height - node->width);
        }
    }
}

bool frontal_lay_out(context *ctx, const symbolic *s, frontal_style style, frontal *f) {
    const int count = s->supernode_count;
    const int pieces = ctx->workers == 1 ? 1 : PIECES_PER_WORKER * ctx->workers;
    int *parent_rows;
    bool *odd, *stacked;
    double *entries_at_stake;
    f->s = s;
    f->style = style;
    f->kernels = ISA_SELECT(frontal_kernels, ctx->isa);
    if (!BUFFER_ZEROED(ctx, &f->index_memory,
                       PART(parent_rows, (size_t)s->dimension * (s->row_total - s->size)),
                       PART(odd, count), PART(stacked, count), PART(entries_at_stake, count),
                       PART(f->fronts, count), PART(f->tasks, count),
                       PART(f->strips_done, s->dimension * s->tallest / STRIP + 2)) ||
        !branches_cut(ctx, s, style.fine ? MAX(pieces, FINE_PIECES) : pieces, true, &f->tree)) {
        return false;
    }
    shape_fronts(f, parent_rows);
    if (style.keeps) {
        choose_kept(f, entries_at_stake);
    }
    size_t private_at;
    const size_t shared_size = place_fronts(f, ctx->workers, odd, stacked, &private_at);
    f->work_memory.will_grow = style.keeps;
    if (!BUFFER_DIRTY(ctx, &f->work_memory, PART(f->shared, shared_size),
                      PART(f->panel_scratch, packed_scratch_floats(s) * ctx->workers))) {
        return false;
    }
    f->private = f->shared + private_at;
    for (front *own = f->fronts; own < f->fronts + count; own++) {
        own->numbers = own->shared ? f->shared + own->offset : NULL;
    }
    return true;
}

void frontal_clear(context *ctx, frontal *f) {
    buffer_clear(ctx, &f->tree.memory);
    buffer_clear(ctx, &f->index_memory);
    buffer_clear(ctx, &f->work_memory);
    f->s = NULL;
}

void frontal_clear_kept(context *ctx, kept_fronts *kept) {
    for (int k = 0; k < kept->count; k++) {
        buffer_clear(ctx, &kept->by_group[k]);
    }
    buffer_clear(ctx, &kept->memory);
    kept->count = 0;
}

bool frontal_place_kept(context *ctx, frontal *f, kept_fronts *kept, int begin, int end) {
    const symbolic *s = f->s;
    if (!f->style.keeps) {
        frontal_clear_kept(ctx, kept);
        return true;
    }
    if (kept->count != s->group_count) {
        frontal_clear_kept(ctx, kept);
        if (!BUFFER_ZEROED(ctx, &kept->memory, PART(kept->by_group, s->group_count))) {
            return false;
        }
        kept->count = s->group_count;
    }
    for (int k = begin; k < end; k++) {
        front *own = &f->fronts[k];
        buffer *memory = &kept->by_group[s->supernodes[k].group];
        if (!own->kept) {
            buffer_clear(ctx, memory);
        } else if (!BUFFER_DIRTY(ctx, memory, PART(own->numbers, front_floats(f, own)))) {
            return false;
        }
    }
    return true;
}
