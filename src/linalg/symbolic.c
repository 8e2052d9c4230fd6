#include "linalg/symbolic.h"

#include "linalg/foreign.h"

typedef struct {
    context *ctx;
    const graph *g;
    const unsigned char *fixed;
    arena scratch;
    cholmod_common common;
    cholmod_sparse pattern; // the upper triangle, over the vertices that are not fixed
    int *vertex;            // of each of its columns
    int *index;             // the reverse, or -1
    cholmod_index *order;
    cholmod_factor *L;
} analysis;

static int compare_ints(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static bool build_pattern(analysis *a, const graph *g) {
    const int n = a->ctx->vertex_count;
    cholmod_index *start = arena_take(a->ctx, &a->scratch, n + 1, sizeof *start);
    cholmod_index *rows = arena_take(a->ctx, &a->scratch, g->block_count, sizeof *rows);
    TAKE(a->ctx, &a->scratch, a->vertex, n);
    TAKE(a->ctx, &a->scratch, a->index, n);
    TAKE(a->ctx, &a->scratch, a->order, n);
    if (a->scratch.failed) {
        return false;
    }
    int size = 0, count = 0;
    for (int v = 0; v < n; v++) {
        a->index[v] = a->fixed[v] == all_axes(a->ctx->dimension) ? -1 : size;
        if (a->index[v] < 0) {
            continue;
        }
        for (int e = g->start[v]; e < g->start[v + 1] && g->neighbour[e] <= v; e++) {
            if (a->index[g->neighbour[e]] >= 0) {
                rows[count++] = a->index[g->neighbour[e]];
            }
        }
        a->vertex[size++] = v;
        start[size] = count;
    }
    a->pattern = (cholmod_sparse){.nrow = size,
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

// The previous order, with any vertex that it lacks at the end.
static void keep_order(analysis *a, const symbolic *previous) {
    int count = 0;
    for (int c = 0; c < previous->size; c++) {
        if (a->index[previous->order[c]] >= 0) {
            a->order[count++] = a->index[previous->order[c]];
        }
    }
    for (int k = 0; k < (int)a->pattern.ncol; k++) {
        if (previous->column[a->vertex[k]] < 0) {
            a->order[count++] = k;
        }
    }
}

// Keeps the cheaper of a->L and the analysis under one more ordering.
static bool try_ordering(analysis *a, int ordering, double *least_flops) {
    a->common.nmethods = 1;
    a->common.method[0].ordering = ordering;
    cholmod_factor *L = foreign_analyze(&a->pattern, a->order, &a->common);
    if (!L || a->common.status < CHOLMOD_OK) {
        cholmod_l_free_factor(&L, &a->common);
        return a->common.status == CHOLMOD_NOT_INSTALLED || foreign_failure(a->ctx, &a->common);
    }
    if (!a->L || a->common.fl < *least_flops) {
        cholmod_factor *worse = a->L;
        a->L = L;
        L = worse;
        *least_flops = a->common.fl;
    }
    cholmod_l_free_factor(&L, &a->common);
    return true;
}

static bool choose_order(analysis *a, const symbolic *previous, symbolic *s) {
    double flops = 0;
    if (previous->size > 0) {
        keep_order(a, previous);
        if (!try_ordering(a, CHOLMOD_GIVEN, &flops)) {
            return false;
        }
        s->ordered_flops = previous->ordered_flops;
        if (flops <= 1.5 * previous->ordered_flops) {
            return true;
        }
    }
    s->reordered = true;
    bool ok = try_ordering(a, CHOLMOD_AMD, &flops);
    // Nested dissection takes longer than a factorisation, and wins only on bulky bodies. Those
    // have long columns: this ratio is their mean length, weighted by entries.
    if (ok && a->ctx->dimension * a->common.fl > 400 * a->common.lnz) {
        ok = try_ordering(a, CHOLMOD_NESDIS, &flops);
    }
    s->ordered_flops = flops;
    return ok;
}

// Replaces the analysis of the material with that of every pair, in the same order.
static bool add_passing_pairs(analysis *a) {
    if (!build_pattern(a, a->g)) {
        return false;
    }
    double flops;
    memcpy(a->order, a->L->Perm, a->L->n * sizeof *a->order);
    cholmod_l_free_factor(&a->L, &a->common);
    return try_ordering(a, CHOLMOD_GIVEN, &flops);
}

// A supernode's columns may come in any order. That of the vertices keeps neighbours together, so
// that updates land in long runs and negligible entries in whole blocks.
static void number_columns(const analysis *a, symbolic *s) {
    const cholmod_index *permutation = a->L->Perm, *first = a->L->super;
    for (int c = 0; c < s->size; c++) {
        s->order[c] = a->vertex[permutation[c]];
    }
    for (int k = 0; k < s->supernode_count; k++) {
        qsort(s->order + first[k], first[k + 1] - first[k], sizeof(int), compare_ints);
        for (int c = (int)first[k]; c < first[k + 1]; c++) {
            s->column[s->order[c]] = c;
            s->supernode_of[c] = k;
        }
    }
}

static void copy_supernodes(const analysis *a, symbolic *s, int *rows) {
    const cholmod_index *permutation = a->L->Perm, *first = a->L->super, *row_start = a->L->pi;
    const cholmod_index *old_rows = a->L->s;
    for (int k = 0; k < s->supernode_count; k++) {
        supernode *node = &s->supernodes[k];
        *node = (supernode){(int)first[k], (int)(first[k + 1] - first[k]),
                            (int)(row_start[k + 1] - row_start[k]), -1, rows + row_start[k]};
        for (int r = 0; r < node->height; r++) {
            node->rows[r] = s->column[a->vertex[permutation[old_rows[row_start[k] + r]]]];
        }
        qsort(node->rows, node->height, sizeof(int), compare_ints);
        if (node->height > node->width) {
            node->parent = s->supernode_of[node->rows[node->width]];
        }
        const double m = s->dimension * node->height;
        const double below = m - s->dimension * node->width;
        s->nonzeros += (m * (m + 1) - below * (below + 1)) / 2;
        s->flops += (m * m * m - below * below * below) / 3;
        s->tallest = MAX(s->tallest, node->height);
    }
    s->largest_update = a->L->maxcsize;
    s->tallest_update = a->L->maxesize;
}

static void list_entries(const analysis *a, symbolic *s) {
    const graph *g = a->g;
    for (int pass = 0; pass < 2; pass++) {
        for (int row = 0; row < s->size; row++) {
            const int v = s->order[row];
            for (int e = g->start[v]; e < g->start[v + 1]; e++) {
                const int c = s->column[g->neighbour[e]];
                if (c >= 0 && c <= row && pass == 0) {
                    s->entry_start[c + 2]++;
                } else if (c >= 0 && c <= row) {
                    s->entries[s->entry_start[c + 1]++] =
                        (symbolic_entry){row, 0, g->block[e], g->neighbour[e] > v};
                }
            }
        }
        counts_to_starts(pass == 0 ? s->size : 0, s->entry_start + 1);
    }
    int *local = a->index; // no longer needed
    for (const supernode *node = s->supernodes; node < s->supernodes + s->supernode_count; node++) {
        for (int r = 0; r < node->height; r++) {
            local[node->rows[r]] = r;
        }
        const int end = s->entry_start[node->first + node->width];
        for (int e = s->entry_start[node->first]; e < end; e++) {
            s->entries[e].local_row = local[s->entries[e].row];
        }
    }
}

static bool analyse(analysis *a, bool all_material, const symbolic *previous, symbolic *s) {
    context *ctx = a->ctx;
    s->size = (int)a->pattern.ncol;
    if (s->size > 0) {
        if (!choose_order(a, previous, s) || !(all_material || add_passing_pairs(a))) {
            return false;
        }
        if (a->L->ssize > INT32_MAX / 4) {
            return FAIL(ctx, SOLVER_TOO_LARGE, "the factor would have over %d rows", INT32_MAX / 4);
        }
        s->supernode_count = (int)a->L->nsuper;
        s->row_total = (int)a->L->ssize;
    }
    int *rows = arena_take(ctx, &s->memory, s->row_total, sizeof *rows);
    TAKE(ctx, &s->memory, s->order, ctx->vertex_count);
    TAKE(ctx, &s->memory, s->column, ctx->vertex_count);
    TAKE(ctx, &s->memory, s->supernode_of, s->size);
    TAKE(ctx, &s->memory, s->supernodes, s->supernode_count);
    TAKE(ctx, &s->memory, s->entry_start, s->size + 2);
    TAKE(ctx, &s->memory, s->entries, a->pattern.nzmax);
    if (s->memory.failed) {
        return false;
    }
    memset(s->column, -1, ctx->vertex_count * sizeof *s->column);
    for (int v = 0, next = s->size; v < ctx->vertex_count; v++) {
        if (a->index[v] < 0) {
            s->order[next++] = v;
        }
    }
    if (s->size > 0) {
        number_columns(a, s);
        copy_supernodes(a, s, rows);
        list_entries(a, s);
    }
    return true;
}

bool symbolic_analyse(context *ctx, const graph *g, const graph *material,
                      const unsigned char *fixed, symbolic *s) {
    analysis a = {.ctx = ctx, .g = g, .fixed = fixed};
    symbolic fresh = {.dimension = ctx->dimension};
    foreign_start(&a.common);
    // CHOLMOD's limits for merging supernodes count columns, and here a column is a vertex.
    for (int k = 0; k < 3; k++) {
        a.common.nrelax[k] = (k == 0 ? 18 : k == 1 ? 36 : 48) / ctx->dimension;
    }
    a.common.zrelax[0] = 0.3;
    a.common.zrelax[1] = 0.1;
    a.common.zrelax[2] = 0.05;
    const bool all_material = !material || material->block_count == g->block_count;
    const bool ok =
        build_pattern(&a, all_material ? g : material) && analyse(&a, all_material, s, &fresh);
    cholmod_l_free_factor(&a.L, &a.common);
    cholmod_l_finish(&a.common);
    arena_clear(ctx, &a.scratch);
    arena_clear(ctx, ok ? &s->memory : &fresh.memory);
    if (ok) {
        *s = fresh;
    }
    return ok;
}
