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

// H_ii, and B_i = sum over the neighbours j of H_ij U_i[j].
static void refresh_part(void *data, int part, int begin, int end) {
    (void)part;
    const basis *b = data;
    const graph *g = &b->m->pattern;
    for (int i = begin; i < end; i++) {
        const mat3 R = basis_rotation(b, i);
        mat3 coupling = {0};
        for (int edge = g->start[i]; edge < g->start[i + 1]; edge++) {
            const mat3 U =
                mat3_product(basis_rotation(b, g->neighbour[edge]), b->subspace.near[edge]);
            coupling =
                mat3_add(coupling, 1, mat3_product(graph_block(g, b->m->hessian, i, edge), U));
        }
        b->subspace.blocks[i].H = mat3_between(R, graph_diagonal_block(g, b->m->hessian, i), R);
        b->subspace.blocks[i].B = mat3_product(mat3_transposed(R), coupling);
    }
}

static bool compute_blocks(basis *b, const vec4 *x) {
    tasks_over_vertices(b->m->ctx, refresh_part, b);
    return b->plan.loop->stiffness(b, x);
}

bool subspace_build(basis *b) {
    context *ctx = b->m->ctx;
    subspace *s = &b->subspace;
    arena_clear(ctx, &s->memory);
    TAKE(ctx, &s->memory, s->blocks, ctx->vertex_count);
    TAKE(ctx, &s->memory, s->condensed, ctx->vertex_count);
    TAKE(ctx, &s->memory, s->near, b->m->pattern.start[ctx->vertex_count]);
    return !s->memory.failed && b->plan.loop->build(b) && compute_blocks(b, b->held.pose);
}

bool subspace_refresh_blocks(basis *b, const vec4 *x) {
    if (!hessian_assemble(b->m, x)) {
        return false;
    }
    // `near` belongs to the pattern of its time. Until the next rebuild, the old blocks serve.
    return b->held.pattern_version != b->m->pattern_version || compute_blocks(b, x);
}

bool subspace_project(basis *b, const vec4 *q, vec4 *p) { return b->plan.loop->project(b, q, p); }
