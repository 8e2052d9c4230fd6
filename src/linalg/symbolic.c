// Each group of the ordering becomes a supernode. A vertex is a row of every supernode on the way
// up from its earlier neighbours' to its own, so two passes over the graph find the whole shape:
// one counts, and one fills in.
#include "linalg/symbolic.h"

// A new order costs about two factorisations, so the old one serves until its work for each vertex
// has grown this much.
static const double tolerated_growth = 1.5;
// Pairs that pass have a say in the order only beyond this, as where a sheet lies on another.
static const double tolerated_crowding = 4;

enum { MOST_ROWS = INT32_MAX / 4 };

typedef struct {
    int width, below; // its own vertices, and its other rows
    int parent;       // in the elimination, which may differ from the ordering's
    int latest_row;   // the vertex that was counted last
    int subtree;      // the number of supernodes at and below it
    int supernode;
    int free_end; // its children's supernodes are numbered down from here
} group_tally;

typedef struct {
    context *ctx;
    ordering *o;
    const unsigned char *fixed;
    const vec4 *x;
    bool reordered;
    // The census of one graph.
    int *place;   // each vertex's group
    int *members; // the vertices that have one, by group
    int *member_start;
    int *entry_count; // in each vertex's column
    group_tally *groups;
    int size, supernode_count;
    double rows, flops;
} analysis;

static void list_members(analysis *a) {
    const int n = a->ctx->vertex_count, count = a->o->group_count;
    memset(a->member_start, 0, (count + 2) * sizeof *a->member_start);
    for (int v = 0; v < n; v++) {
        a->member_start[a->place[v] + 2] += a->place[v] >= 0;
    }
    counts_to_starts(count, a->member_start + 1);
    for (int v = 0; v < n; v++) {
        if (a->place[v] >= 0) {
            a->members[a->member_start[a->place[v] + 1]++] = v;
        }
    }
    for (int k = 0; k < count; k++) {
        a->groups[k] = (group_tally){
            .width = a->member_start[k + 1] - a->member_start[k], .parent = -1, .latest_row = -1};
    }
    a->size = a->member_start[count];
}

static void count_row(analysis *a, const graph *g, int v) {
    const int own = a->place[v];
    for (int e = g->start[v]; e < g->start[v + 1]; e++) {
        const int u = g->neighbour[e];
        int k = a->place[u];
        a->entry_count[u] += k < own + (u <= v);
        for (; k >= 0 && k < own && a->groups[k].latest_row != v; k = a->groups[k].parent) {
            group_tally *passed = &a->groups[k];
            passed->latest_row = v;
            passed->below++;
            passed->parent = passed->parent < 0 ? own : passed->parent;
        }
    }
}

static double supernode_flops(int dimension, int width, int height) {
    const double m = dimension * height, below = m - dimension * width;
    return (m * m * m - below * below * below) / 3;
}

static void take_census(analysis *a, const graph *g) {
    ordering_place(a->o, g, a->place);
    list_members(a);
    memset(a->entry_count, 0, a->ctx->vertex_count * sizeof *a->entry_count);
    for (int k = 0; k < a->size; k++) {
        count_row(a, g, a->members[k]);
    }
    a->supernode_count = 0;
    a->rows = a->flops = 0;
    for (const group_tally *own = a->groups; own < a->groups + a->o->group_count; own++) {
        a->supernode_count += own->width > 0;
        a->rows += own->width + own->below;
        a->flops += supernode_flops(g->dimension, own->width, own->width + own->below);
    }
}

static bool is_within(analysis *a, const graph *g, double growth) {
    take_census(a, g);
    return a->flops <= growth * a->o->flops_per_vertex * a->size;
}

static bool reorder(analysis *a, const graph *g) {
    if (!ordering_choose(a->ctx, g, a->fixed, a->x, a->o)) {
        return false;
    }
    take_census(a, g);
    a->o->flops_per_vertex = a->flops / MAX(a->size, 1);
    a->reordered = true;
    return true;
}

// Ends with the census of `g`.
static bool settle_order(analysis *a, const graph *g, const graph *material) {
    bool serves = false;
    if (a->o->group_count > 0) {
        if (!ordering_admit(a->ctx, material, a->fixed, a->o)) {
            return false;
        }
        if (is_within(a, g, tolerated_growth)) {
            return true;
        }
        serves = material != g && is_within(a, material, tolerated_growth);
    }
    if (!serves && !reorder(a, material)) {
        return false;
    }
    return material == g || is_within(a, g, tolerated_crowding) || reorder(a, g);
}

// Puts descendants straight before their ancestor, and otherwise keeps the groups' order.
static void number_supernodes(const analysis *a, symbolic *s) {
    for (group_tally *own = a->groups; own < a->groups + s->group_count; own++) {
        own->subtree += own->width > 0;
        if (own->parent >= 0) {
            a->groups[own->parent].subtree += own->subtree;
        }
    }
    int roots_end = s->supernode_count;
    for (int k = s->group_count - 1; k >= 0; k--) {
        group_tally *own = &a->groups[k];
        if (own->width == 0) {
            continue;
        }
        int *end = own->parent < 0 ? &roots_end : &a->groups[own->parent].free_end;
        const int parent = own->parent < 0 ? -1 : a->groups[own->parent].supernode;
        own->supernode = own->free_end = *end - 1;
        *end -= own->subtree;
        s->supernodes[own->supernode] =
            (supernode){.width = own->width, .parent = parent, .group = k};
        if (parent >= 0) {
            s->supernodes[parent].child_count++;
        }
    }
}

// A supernode's columns may come in any order. That of the vertices keeps neighbours together, so
// that updates land in long runs and negligible entries in whole blocks.
static void number_columns(const analysis *a, symbolic *s, int *rows) {
    int c = 0;
    s->entry_start[0] = s->entry_start[1] = 0;
    for (int k = 0; k < s->supernode_count; k++) {
        supernode *node = &s->supernodes[k];
        node->first = c;
        node->rows = rows;
        rows += node->width + a->groups[node->group].below;
        for (; node->height < node->width; c++) {
            const int v = a->members[a->member_start[node->group] + node->height];
            node->rows[node->height++] = c;
            s->order[c] = v;
            s->column[v] = c;
            s->supernode_of[c] = k;
            s->entry_start[c + 2] = s->entry_start[c + 1] + a->entry_count[v];
        }
    }
    for (int v = 0; v < s->vertex_count; v++) {
        if (a->place[v] < 0) {
            s->column[v] = -1;
            s->order[c++] = v;
        }
    }
}

// Rows come in rising order, so each is the last so far of the supernodes that have it.
static void fill_row(const graph *g, symbolic *s, int row) {
    const int v = s->order[row];
    const supernode *own = &s->supernodes[s->supernode_of[row]];
    for (int e = g->start[v]; e < g->start[v + 1]; e++) {
        const int c = s->column[g->neighbour[e]];
        if (c < 0 || c > row) {
            continue;
        }
        supernode *node = &s->supernodes[s->supernode_of[c]];
        for (supernode *passed = node; passed->rows[passed->height - 1] < row;
             passed = &s->supernodes[passed->parent]) {
            passed->rows[passed->height++] = row;
        }
        const int local_row = node == own ? row - own->first : node->height - 1;
        s->entries[s->entry_start[c + 1]++] =
            (symbolic_entry){row, local_row, g->block[e], g->neighbour[e] > v};
    }
}

static bool build_shape(const analysis *a, const graph *g, symbolic *s) {
    if (a->rows > MOST_ROWS) {
        return FAIL(a->ctx, SOLVER_TOO_LARGE, "the factor would have over %d rows", MOST_ROWS);
    }
    *s = (symbolic){.memory = s->memory,
                    .dimension = g->dimension,
                    .vertex_count = a->ctx->vertex_count,
                    .size = a->size,
                    .supernode_count = a->supernode_count,
                    .group_count = a->o->group_count,
                    .row_total = (int)a->rows,
                    .reordered = a->reordered};
    int *rows;
    if (!BUFFER_DIRTY(a->ctx, &s->memory, PART(rows, s->row_total), PART(s->order, s->vertex_count),
                      PART(s->column, s->vertex_count), PART(s->supernode_of, s->size),
                      PART(s->supernodes, s->supernode_count), PART(s->entry_start, s->size + 2),
                      PART(s->entries, g->block_count))) {
        return false;
    }
    number_supernodes(a, s);
    number_columns(a, s, rows);
    for (int row = 0; row < s->size; row++) {
        fill_row(g, s, row);
    }
    for (const supernode *node = s->supernodes; node < s->supernodes + s->supernode_count; node++) {
        s->nonzeros += supernode_entries(s->dimension, node);
        s->flops += supernode_flops(s->dimension, node->width, node->height);
        s->tallest = MAX(s->tallest, node->height);
    }
    return true;
}

bool symbolic_analyse(context *ctx, const graph *g, const graph *material,
                      const unsigned char *fixed, const vec4 *x, ordering *o, symbolic *s) {
    const int n = ctx->vertex_count;
    const bool all_material = !material || material->block_count == g->block_count;
    analysis a = {.ctx = ctx, .o = o, .fixed = fixed, .x = x};
    buffer scratch = {0};
    const bool ok =
        BUFFER_DIRTY(ctx, &scratch, PART(a.place, n), PART(a.members, n),
                     PART(a.member_start, n + 2), PART(a.entry_count, n), PART(a.groups, n)) &&
        settle_order(&a, g, all_material ? g : material) && build_shape(&a, g, s);
    buffer_clear(ctx, &scratch);
    return ok;
}
