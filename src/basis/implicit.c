// Every U_i from one factor and its selected inverse. The local blocks take the elements round
// vertex i (its star) as they are now, and the rest of the body as it was at the basis pose.
//
// Only the star's change since that pose is added, so an error in U_i cancels there. That is what
// lets U_i come from a factor of 16 bits.
#include "base/tasks.h"
#include "basis/basis.h"
#include "model/pattern.h"

static mat3 from_triangle(const float t[6]) {
    return (mat3){{{t[0], t[1], t[3]}, {t[1], t[2], t[4]}, {t[3], t[4], t[5]}}};
}

static near_block narrowed(mat3 A) {
    near_block narrow;
    for (int k = 0; k < 9; k++) {
        narrow.entries[k] = (float)A.m[k / 3][k % 3];
    }
    return narrow;
}

static void narrow_rotations(void *data, int part, int begin, int end) {
    (void)part;
    const basis *b = data;
    for (int i = begin; i < end; i++) {
        b->subspace.rotations[i] = narrowed(basis_rotation(b, i));
    }
}

// Leaves the sums and the springs at zero, for the next time.
static void collect_stars(void *data, int part, int begin, int end) {
    (void)part;
    const basis *b = data;
    const subspace *s = &b->subspace;
    for (int i = begin; i < end; i++) {
        const mat3 R = basis_rotation(b, i), H = mat3_between(R, from_triangle(s->stars[i].H), R);
        const float *f = s->stars[i].force;
        const mat3 turned_force = {{{f[0], f[1], f[2]}, {f[3], f[4], f[5]}, {f[6], f[7], f[8]}}};
        const mat3 force = mat3_product(mat3_transposed(R), turned_force);
        const mat3 B = mat3_add(force, -1, H);
        const mat3 K = mat3_add(mat3_add(from_triangle(s->stars[i].energy), -1, force), -1,
                                mat3_transposed(B));
        mat3 own = mat3_add(s->outside[i].H, b->m->weight * b->m->mass[i], mat3_diagonal(1));
        if (b->m->contacts.spring > 0) {
            own = mat3_add(own, 1, mat3_between(R, s->springs[i], R));
            s->springs[i] = (mat3){0};
        }
        s->blocks[i] =
            (local_blocks){mat3_add(own, s->unit, H), mat3_add(s->outside[i].B, s->unit, B),
                           mat3_add(s->outside[i].K, s->unit, K)};
        s->stars[i] = (star_sums){0};
    }
}

static bool add_stars(basis *b, const vec4 *x) {
    model *m = b->m;
    const subspace *s = &b->subspace;
    star_pass pass = {m->ctx, s->near, s->rotations, 1 / s->unit, s->stars};
    tasks_over_vertices(m->ctx, narrow_rotations, b);
    block_visitor *add = ISA_SELECT(star_kernels, m->ctx->isa)->add;
    if (!sweep_run(m, &(sweep){.x = x, .hessian = true, .visit = add, .data = &pass})) {
        memset(s->stars, 0, m->ctx->vertex_count * sizeof *s->stars);
        return false;
    }
    contacts_add_stiffness(m, x, NULL, s->springs);
    tasks_over_vertices(m->ctx, collect_stars, b);
    return true;
}

static bool refresh(basis *b, const vec4 *x) {
    if (!pattern_update(b->m, x, NULL)) {
        return false;
    }
    // `near` belongs to the pattern of its time. Until the next rebuild, the old blocks serve.
    return b->held.pattern_version != b->m->pattern_version || add_stars(b, x);
}

// U_i[j] = G_ji G_ii^-1
static void read_inverse(void *data, int part, int begin, int end) {
    (void)part;
    const basis *b = data;
    const graph *g = &b->m->pattern;
    const subspace *s = &b->subspace;
    for (int i = begin; i < end; i++) {
        mat3_invert(g->dimension, b->held.fixed[i], 0, graph_diagonal_block(g, s->G, i),
                    &s->condensed[i]);
        for (int edge = g->start[i]; b->plan.refreshes_blocks && edge < g->start[i + 1]; edge++) {
            const mat3 U =
                mat3_product(mat3_transposed(graph_block(g, s->G, i, edge)), s->condensed[i]);
            s->near[STAR_NEAR_INDEX(g->block[edge], i, g->neighbour[edge])] = narrowed(U);
        }
    }
}

// At the basis pose K_i = -B_i = H_ii - G_ii^-1, so what lies beyond the star is that less the
// star.
static void set_blocks_at_pose(void *data, int part, int begin, int end) {
    (void)part;
    const basis *b = data;
    const subspace *s = &b->subspace;
    for (int i = begin; i < end; i++) {
        const mat3 H = graph_diagonal_block(&b->m->pattern, b->m->hessian, i);
        const mat3 K = mat3_add(H, -1, s->condensed[i]), B = mat3_add(s->condensed[i], -1, H);
        const local_blocks *star = &s->blocks[i];
        if (b->plan.refreshes_blocks) {
            s->outside[i] = (local_blocks){mat3_add(H, -1, star->H), mat3_add(B, -1, star->B),
                                           mat3_add(K, -1, star->K)};
        }
        s->blocks[i] = (local_blocks){H, B, K};
    }
}

static bool build(basis *b) {
    context *ctx = b->m->ctx;
    const graph *g = &b->m->pattern;
    subspace *s = &b->subspace;
    const bool refreshes = b->plan.refreshes_blocks;
    const size_t n = ctx->vertex_count, stars = refreshes ? n : 0;
    const size_t pairs = refreshes ? g->block_count + 2 * ctx->parts : 0; // with the idle ones
    if (!BUFFER_ZEROED(ctx, &s->memory, PART(s->blocks, n), PART(s->condensed, n),
                       PART(s->G, graph_offset(g, g->block_count)), PART(s->near, 2 * pairs),
                       PART(s->outside, stars), PART(s->rotations, stars), PART(s->stars, stars),
                       PART(s->springs, stars)) ||
        !factor_selected_inverse(b->factor, s->G)) {
        return false;
    }
    s->unit = b->m->stiffness_total > 0 ? b->m->stiffness_total : 1;
    tasks_over_vertices(ctx, read_inverse, b);
    if (refreshes && !add_stars(b, b->held.pose)) { // alone, as `outside` is still zero
        return false;
    }
    tasks_over_vertices(ctx, set_blocks_at_pose, b);
    return true;
}

static void project_part(void *data, int part, int begin, int end) {
    (void)part;
    const rotation_pass *pass = data;
    const basis *b = pass->b;
    for (int i = begin; i < end; i++) {
        pass->to[i] = mat3_apply(&b->subspace.condensed[i], pass->to[i]) -
                      vec4_without(pass->from[i], b->held.fixed[i]);
    }
}

// p_i = G_ii^-1 (G q)_i - q_i, with the factor's better way to turn where it has one.
static bool project(basis *b, const vec4 *q, vec4 *p) {
    basis_from_frame(b, q, p);
    if (!basis_respond(b, p, p)) {
        return false;
    }
    basis_to_frame(b, p, p);
    tasks_over_vertices(b->m->ctx, project_part, &(rotation_pass){b, q, p});
    return true;
}

const subspace_form subspace_implicit = {build, refresh, project};
