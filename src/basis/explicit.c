// The basis as the paper has it: every U_i written out, and K_i from the whole body.
#include "base/tasks.h"
#include "basis/basis.h"

static const double MOST_EXPLICIT_BYTES = 2e9;

bool subspace_check_size(const basis *b) {
    context *ctx = b->m->ctx;
    const double bytes =
        (double)ctx->vertex_count * ctx->vertex_count * ctx->dimension * sizeof(vec4);
    return b->plan.loop != &subspace_explicit || bytes <= MOST_EXPLICIT_BYTES ||
           FAIL(ctx, SOLVER_TOO_LARGE,
                "an explicit basis for %d vertices needs %.1f GB, past its limit of %.0f GB: use "
                "the implicit one",
                ctx->vertex_count, 1e-9 * bytes, 1e-9 * MOST_EXPLICIT_BYTES);
}

static vec4 *column_of(const basis *b, int i, int axis) {
    const context *ctx = b->m->ctx;
    return b->subspace.columns + ((size_t)i * ctx->dimension + axis) * ctx->vertex_count;
}

static mat3 block_of(const basis *b, int i, int j) {
    mat3 U = {0};
    for (int axis = 0; axis < b->m->ctx->dimension; axis++) {
        for (int row = 0; row < 3; row++) {
            U.m[row][axis] = column_of(b, i, axis)[j][row];
        }
    }
    return U;
}

// U_i = G_Ci G_ii^-1
static bool build_vertex(basis *b, int i) {
    context *ctx = b->m->ctx;
    subspace *s = &b->subspace;
    const int d = ctx->dimension;
    for (int axis = 0; axis < d; axis++) {
        column_of(b, i, axis)[i][axis] = 1;
        if (!factor_solve(b->factor, column_of(b, i, axis), column_of(b, i, axis))) {
            return false;
        }
    }
    mat3_invert(d, b->held.fixed[i], 0, block_of(b, i, i), &s->condensed[i]);
    for (int j = 0; j < ctx->vertex_count; j++) {
        const mat3 U = mat3_transposed(mat3_product(block_of(b, i, j), s->condensed[i]));
        for (int axis = 0; axis < d; axis++) {
            const vec4 entry =
                vec4_load(d, U.m[axis]) +
                vec4_load(d, (double[]){b->plan.noise, b->plan.noise, b->plan.noise});
            column_of(b, i, axis)[j] = j == i || b->held.fixed[i] >> axis & 1
                                           ? (vec4){0}
                                           : vec4_without(entry, b->held.fixed[j]);
        }
    }
    return true;
}

// H_ii, and B_i = sum over the neighbours j of H_ij U_i[j].
static void set_own_rows(const basis *b, int i) {
    const graph *g = &b->m->pattern;
    const mat3 R = basis_rotation(b, i);
    mat3 coupling = {0};
    for (int edge = g->start[i]; edge < g->start[i + 1]; edge++) {
        const int j = g->neighbour[edge];
        const mat3 U = mat3_product(basis_rotation(b, j), block_of(b, i, j));
        coupling = mat3_add(coupling, 1, mat3_product(graph_block(g, b->m->hessian, i, edge), U));
    }
    b->subspace.blocks[i].H = mat3_between(R, graph_diagonal_block(g, b->m->hessian, i), R);
    b->subspace.blocks[i].B = mat3_product(mat3_transposed(R), coupling);
}

// K_i = U_i' H_CC U_i, with each U_i[j] turned by R_j.
static void set_blocks(void *data, int i, int worker) {
    const basis *b = data;
    const model *m = b->m;
    const int d = m->ctx->dimension, n = m->ctx->vertex_count;
    vec4 *turned = b->subspace.scratch + (size_t)worker * d * n;
    for (int j = 0; j < n; j++) {
        for (int axis = 0; axis < d; axis++) {
            const vec4 entry = column_of(b, i, axis)[j];
            turned[axis * n + j] = b->rotated ? mat3_apply(&b->rotations[j], entry) : entry;
        }
    }
    mat3 K = {0};
    for (int j = 0; j < n; j++) {
        for (int column = 0; column < d; column++) {
            const vec4 force = graph_multiply_row(&m->pattern, m->hessian, j, turned + column * n);
            for (int row = 0; row < d; row++) {
                K.m[row][column] += vec4_dot(turned[row * n + j], force);
            }
        }
    }
    b->subspace.blocks[i].K = K;
    set_own_rows(b, i);
}

static bool build(basis *b) {
    context *ctx = b->m->ctx;
    subspace *s = &b->subspace;
    const size_t n = ctx->vertex_count;
    bool ok = BUFFER_ZEROED(ctx, &s->memory, PART(s->blocks, n), PART(s->condensed, n),
                            PART(s->columns, n * n * ctx->dimension),
                            PART(s->scratch, n * ctx->dimension * ctx->workers));
    for (int i = 0; ok && i < ctx->vertex_count; i++) {
        ok = build_vertex(b, i);
    }
    if (ok) {
        tasks_run(ctx, ctx->vertex_count, set_blocks, b);
    }
    return ok;
}

static bool refresh(basis *b, const vec4 *x) {
    if (!hessian_assemble(b->m, x)) {
        return false;
    }
    // As in the implicit form, the old blocks serve from a new pattern until the next rebuild.
    if (b->held.pattern_version == b->m->pattern_version) {
        tasks_run(b->m->ctx, b->m->ctx->vertex_count, set_blocks, b);
    }
    return true;
}

static void project_part(void *data, int part, int begin, int end) {
    (void)part;
    const rotation_pass *pass = data;
    const context *ctx = pass->b->m->ctx;
    for (int i = begin; i < end; i++) {
        pass->to[i] = (vec4){0};
        for (int axis = 0; axis < ctx->dimension; axis++) {
            const vec4 *column = column_of(pass->b, i, axis);
            vec4 sum = {0};
            for (int j = 0; j < ctx->vertex_count; j++) {
                sum += column[j] * pass->from[j];
            }
            pass->to[i][axis] = sum[0] + sum[1] + sum[2];
        }
    }
}

static bool project(basis *b, const vec4 *q, vec4 *p) {
    tasks_over_vertices(b->m->ctx, project_part, &(rotation_pass){b, q, p});
    return true;
}

const subspace_form subspace_explicit = {build, refresh, project};
