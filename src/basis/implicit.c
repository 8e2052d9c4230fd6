// Every U_i from one factor and its selected inverse. K_i takes the elements round vertex i (its
// star) as they are now, and the rest of the body as it was at the basis pose.
#include "basis/basis.h"

// Adds sum over the star of U_i' H_e,CC U_i to each K_i.
static void add_stars(void *data, const element_block *block, int range) {
    (void)range;
    const basis *b = data;
    const int arity = block->t->host.arity;
    for (int k = 0; k < arity * block->batch.count; k++) {
        const int lane = k / arity, own = k % arity, i = block->vertices[own * SOLVER_LANES + lane];
        mat3 U[SOLVER_MAX_ARITY], *K = &b->subspace.blocks[i].K;
        for (int a = 0; a < arity; a++) {
            const int j = block->vertices[a * SOLVER_LANES + lane];
            const int edge = graph_find(&b->m->pattern, i, j); // none, for a pair that was idle
            U[a] =
                edge < 0 ? (mat3){0} : mat3_product(basis_rotation(b, j), b->subspace.near[edge]);
            for (int c = 0; a != own && c <= a; c++) {
                if (c != own) {
                    const mat3 part =
                        mat3_between(U[a], block_corner_hessian(block, lane, a, c), U[c]);
                    *K = mat3_add(mat3_add(*K, 1, part), c < a, mat3_transposed(part));
                }
            }
        }
    }
}

static bool stiffness(basis *b, const vec4 *x) {
    for (int i = 0; i < b->m->ctx->vertex_count; i++) {
        b->subspace.blocks[i].K = b->subspace.K_outside[i];
    }
    return sweep_run(b->m, &(sweep){.x = x, .hessian = true, .visit = add_stars, .data = b});
}

// U_i[j] = G_ji G_ii^-1
static void read_inverse(const basis *b, const double *G) {
    const graph *g = &b->m->pattern;
    const subspace *s = &b->subspace;
    for (int i = 0; i < b->m->ctx->vertex_count; i++) {
        mat3_invert(g->dimension, b->held.fixed[i], 0, graph_diagonal_block(g, G, i),
                    &s->condensed[i]);
        for (int edge = g->start[i]; edge < g->start[i + 1]; edge++) {
            if (g->neighbour[edge] != i) {
                s->near[edge] =
                    mat3_product(mat3_transposed(graph_block(g, G, i, edge)), s->condensed[i]);
            }
        }
    }
}

// At the basis pose K_i = H_ii - G_ii^-1, so what lies beyond the star is that less the star.
static bool build(basis *b) {
    const model *m = b->m;
    context *ctx = m->ctx;
    subspace *s = &b->subspace;
    double *G =
        arena_take(ctx, &s->memory, graph_offset(&m->pattern, m->pattern.block_count), sizeof *G);
    if (!TAKE(ctx, &s->memory, s->K_outside, ctx->vertex_count) ||
        !factor_selected_inverse(b->factor, G)) {
        return false;
    }
    read_inverse(b, G);
    if (!stiffness(b, b->held.pose)) { // the stars alone, as K_outside is still zero
        return false;
    }
    for (int i = 0; i < ctx->vertex_count; i++) {
        const mat3 K =
            mat3_add(graph_diagonal_block(&m->pattern, m->hessian, i), -1, s->condensed[i]);
        s->K_outside[i] = mat3_add(K, -1, s->blocks[i].K);
    }
    return true;
}

// p_i = G_ii^-1 (G q)_i - q_i
static bool project(basis *b, const vec4 *q, vec4 *p) {
    if (!factor_solve(b->factor, q, p)) {
        return false;
    }
    for (int i = 0; i < b->m->ctx->vertex_count; i++) {
        p[i] = mat3_apply(&b->subspace.condensed[i], p[i]) - vec4_without(q[i], b->held.fixed[i]);
    }
    return true;
}

const subspace_form subspace_implicit = {build, stiffness, project};
