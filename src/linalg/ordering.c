#include "linalg/ordering.h"

#include "linalg/dissection.h"
#include "linalg/foreign.h"

// Nested dissection takes twice as long as minimum degree, and wins only on bulky bodies. Those
// have long columns: this is their mean length in scalars, weighted by entries.
static const double bulky_column_length = 400;

// CHOLMOD merges supernodes up to these widths in scalars, if at most these shares are then zeros.
static const int merged_widths[] = {18, 36, 48};
static const double merged_zeros[] = {0.3, 0.1, 0.05};

void ordering_clear(context *ctx, ordering *o) {
    buffer_clear(ctx, &o->home_memory);
    buffer_clear(ctx, &o->group_memory);
    *o = (ordering){0};
}

static bool add_new_vertices(context *ctx, ordering *o) {
    if (o->vertex_count == ctx->vertex_count) {
        return true;
    }
    buffer memory = {0};
    int *home;
    if (!BUFFER_DIRTY(ctx, &memory, PART(home, ctx->vertex_count))) {
        return false;
    }
    for (int v = 0; v < ctx->vertex_count; v++) {
        home[v] = v < o->vertex_count ? o->home[v] : -1;
    }
    buffer_clear(ctx, &o->home_memory);
    o->home_memory = memory;
    o->home = home;
    o->vertex_count = ctx->vertex_count;
    return true;
}

// ---- Choosing ----

typedef struct {
    context *ctx;
    buffer scratch;
    cholmod_common common;
    cholmod_sparse pattern; // the upper triangle, over the vertices that get a home
    int *vertex;            // of each of its columns
    cholmod_factor *L;
    double flops; // L's
} choice;

static bool build_pattern(choice *c, const graph *g, const unsigned char *fixed, const int *home) {
    const int n = c->ctx->vertex_count;
    cholmod_index *start, *rows;
    int *index;
    if (!BUFFER_ZEROED(c->ctx, &c->scratch, PART(start, n + 1), PART(rows, g->block_count),
                       PART(c->vertex, n), PART(index, n))) {
        return false;
    }
    int size = 0, count = 0;
    for (int v = 0; v < n; v++) {
        index[v] = home[v] < 0 && fixed[v] == all_axes(g->dimension) ? -1 : size;
        if (index[v] < 0) {
            continue;
        }
        for (int e = g->start[v]; e < g->start[v + 1] && g->neighbour[e] <= v; e++) {
            if (index[g->neighbour[e]] >= 0) {
                rows[count++] = index[g->neighbour[e]];
            }
        }
        c->vertex[size++] = v;
        start[size] = count;
    }
    c->pattern = (cholmod_sparse){.nrow = size,
                                  .ncol = size,
                                  .nzmax = count,
                                  .p = start,
                                  .i = rows,
                                  .stype = 1,
                                  .itype = CHOLMOD_LONG,
                                  .xtype = CHOLMOD_PATTERN,
                                  .sorted = true,
                                  .packed = true};
    return true;
}

// Keeps the cheaper of c->L and the analysis of this order or, if it is NULL, of minimum degree.
static bool try_order(choice *c, cholmod_index *order) {
    c->common.nmethods = 1;
    c->common.method[0].ordering = order ? CHOLMOD_GIVEN : CHOLMOD_AMD;
    cholmod_factor *L = cholmod_l_analyze_p(&c->pattern, order, NULL, 0, &c->common);
    if (!L || c->common.status < CHOLMOD_OK) {
        cholmod_l_free_factor(&L, &c->common);
        return foreign_failure(c->ctx, &c->common);
    }
    if (!c->L || c->common.fl < c->flops) {
        cholmod_factor *worse = c->L;
        c->L = L;
        L = worse;
        c->flops = c->common.fl;
    }
    cholmod_l_free_factor(&L, &c->common);
    return true;
}

// Minimum degree orders each stage.
static bool try_dissection(choice *c, const graph *g, const vec4 *x) {
    const int count = (int)c->pattern.ncol;
    buffer scratch = {0};
    int *stage;
    cholmod_index *column_stage, *order;
    bool ok = BUFFER_DIRTY(c->ctx, &scratch, PART(stage, c->ctx->vertex_count),
                           PART(column_stage, count), PART(order, count)) &&
              dissection_run(c->ctx, g, x, count, c->vertex, stage);
    for (int k = 0; ok && k < count; k++) {
        column_stage[k] = stage[c->vertex[k]];
    }
    if (ok && !cholmod_l_camd(&c->pattern, NULL, 0, column_stage, order, &c->common)) {
        ok = foreign_failure(c->ctx, &c->common);
    }
    ok = ok && try_order(c, order);
    buffer_clear(c->ctx, &scratch);
    return ok;
}

static bool try_methods(choice *c, const graph *g, const vec4 *x) {
    const int d = c->ctx->dimension;
    for (int k = 0; k < 3; k++) {
        c->common.nrelax[k] = merged_widths[k] / d;
        c->common.zrelax[k] = merged_zeros[k];
    }
    if (!try_order(c, NULL)) {
        return false;
    }
    const bool bulky = d * c->common.fl > bulky_column_length * c->common.lnz;
    return !bulky || try_dissection(c, g, x);
}

static bool take_groups(const choice *c, ordering *o) {
    const cholmod_index *permutation = c->L->Perm, *first = c->L->super;
    const cholmod_index *row_start = c->L->pi, *rows = c->L->s;
    o->group_count = (int)c->L->nsuper;
    if (!BUFFER_DIRTY(c->ctx, &o->group_memory, PART(o->groups, o->group_count))) {
        return false;
    }
    for (int k = 0; k < o->group_count; k++) {
        o->groups[k] = (ordering_group){-1, k};
        for (cholmod_index column = first[k]; column < first[k + 1]; column++) {
            o->home[c->vertex[permutation[column]]] = k;
        }
    }
    for (int k = 0; k < o->group_count; k++) {
        const cholmod_index below = row_start[k] + first[k + 1] - first[k];
        if (below < row_start[k + 1]) {
            const int parent = o->home[c->vertex[permutation[rows[below]]]];
            o->groups[k].parent = parent;
            o->groups[parent].first = MIN(o->groups[parent].first, o->groups[k].first);
        }
    }
    return true;
}

bool ordering_choose(context *ctx, const graph *g, const unsigned char *fixed, const vec4 *x,
                     ordering *o) {
    choice c = {.ctx = ctx};
    foreign_start(&c.common);
    bool ok = add_new_vertices(ctx, o) && build_pattern(&c, g, fixed, o->home);
    if (ok && c.pattern.ncol > 0) {
        ok = try_methods(&c, g, x) && take_groups(&c, o);
    }
    cholmod_l_free_factor(&c.L, &c.common);
    cholmod_l_finish(&c.common);
    buffer_clear(ctx, &c.scratch);
    return ok;
}

// ---- Following the graph ----

// Whether one is the other or its ancestor.
static bool in_line(const ordering *o, int a, int b) {
    return o->groups[MAX(a, b)].first <= MIN(a, b);
}

// The lowest group from `group` up that is in line with all of v's neighbours. A pair between two
// trees lifts each of its vertices to its own root.
static int lift(const ordering *o, const graph *g, const int *place, int v, int group) {
    for (int e = g->start[v]; e < g->start[v + 1]; e++) {
        const int other = place[g->neighbour[e]];
        while (other >= 0 && !in_line(o, group, other) && o->groups[group].parent >= 0) {
            group = o->groups[group].parent;
        }
    }
    return group;
}

// Leaves v without a home if no neighbour has one.
static void settle_among_neighbours(ordering *o, const graph *g, int v) {
    int lowest = o->group_count;
    for (int e = g->start[v]; e < g->start[v + 1]; e++) {
        const int home = o->home[g->neighbour[e]];
        lowest = home >= 0 ? MIN(lowest, home) : lowest;
    }
    if (lowest < o->group_count) {
        o->home[v] = lift(o, g, o->home, v, lowest);
    }
}

// A sweep each way reaches the inside of a released patch. What is left is a body of its own, and
// joins the last root, where it adds rows to nothing.
bool ordering_admit(context *ctx, const graph *g, const unsigned char *fixed, ordering *o) {
    if (!add_new_vertices(ctx, o)) {
        return false;
    }
    const int n = o->vertex_count;
    for (int visit = 0; visit < 2 * n; visit++) {
        const int v = visit < n ? visit : 2 * n - 1 - visit;
        if (o->home[v] < 0 && fixed[v] != all_axes(g->dimension)) {
            settle_among_neighbours(o, g, v);
        }
    }
    for (int v = 0; v < n; v++) {
        if (o->home[v] < 0 && fixed[v] != all_axes(g->dimension)) {
            o->home[v] = o->group_count - 1;
        }
    }
    return true;
}

void ordering_place(const ordering *o, const graph *g, int *place) {
    memcpy(place, o->home, o->vertex_count * sizeof *place);
    for (int v = 0; v < o->vertex_count; v++) {
        if (place[v] >= 0) {
            place[v] = lift(o, g, place, v, place[v]);
        }
    }
}
