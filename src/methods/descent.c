// Coordinate descent: dx_i = -H_ii^-1 g_i. Jacobi moves all vertices at once. Gauss-Seidel moves
// one colour after another, with Chebyshev acceleration, as in Chen et al., "Vertex Block Descent",
// arXiv 2403.06321.
#include "base/tasks.h"
#include "linalg/vector.h"
#include "methods/engine.h"

// The blocks cost several gradients and change slowly, so an accelerated solve keeps them this
// long.
enum { BLOCK_LIFE = 32 };

void descent_clear(context *ctx, descent *cd) {
    arena_clear(ctx, &cd->colours.memory);
    arena_clear(ctx, &cd->memory);
    *cd = (descent){0};
}

static bool begin(engine *e, const vec4 *x) {
    (void)x;
    descent *cd = &e->descent;
    context *ctx = e->ctx;
    if (!cd->memory.newest) {
        TAKE(ctx, &cd->memory, cd->inverses, ctx->vertex_count);
        TAKE(ctx, &cd->memory, cd->x, ctx->vertex_count);
        TAKE(ctx, &cd->memory, cd->g, ctx->vertex_count);
        TAKE(ctx, &cd->memory, cd->last_sweep, ctx->vertex_count);
        TAKE(ctx, &cd->memory, cd->last_move, ctx->vertex_count);
        TAKE(ctx, &cd->memory, cd->last_gradient, ctx->vertex_count);
    }
    if (cd->memory.failed) {
        descent_clear(ctx, cd);
        return false;
    }
    return e->method == &method_jacobi ? hessian_update_pattern(&e->model)
                                       : colouring_update(&e->model, &cd->colours);
}

static void invert_blocks(void *data, int part, int begin, int end) {
    (void)part;
    const engine *e = data;
    const model *m = &e->model;
    for (int v = begin; v < end; v++) {
        mat3 *block = &e->descent.inverses[v];
        if (!mat3_invert(e->ctx->dimension, m->fixed[v], 1e-10 * m->stiffness[v], *block, block)) {
            mat3_invert(e->ctx->dimension, m->fixed[v], 0, mat3_diagonal(m->stiffness[v]), block);
        }
    }
}

static bool adapt(engine *e, bool *changed) {
    descent *cd = &e->descent;
    *changed = false;
    if (e->options.no_acceleration || e->age % BLOCK_LIFE == 0 ||
        cd->term_version != e->model.term_version) {
        if (!hessian_diagonal(&e->model, e->now.x, cd->inverses)) {
            return false;
        }
        tasks_over_vertices(e->ctx, invert_blocks, e);
        cd->term_version = e->model.term_version;
    }
    return true;
}

typedef struct {
    const engine *e;
    const vec4 *q;
    vec4 *z;
    int colour;
} descent_pass;

static void jacobi_part(void *data, int part, int begin, int end) {
    (void)part;
    const descent_pass *pass = data;
    for (int v = begin; v < end; v++) {
        pass->z[v] = mat3_apply(&pass->e->descent.inverses[v], pass->q[v]);
    }
}

static bool jacobi(engine *e, const vec4 *q, vec4 *z) {
    tasks_over_vertices(e->ctx, jacobi_part, &(descent_pass){e, q, z, 0});
    return true;
}

// Moves a share of one colour's vertices, and clears the same share of the next colour's gradients.
static void move_colour(void *data, int chunk, int worker) {
    (void)worker;
    const descent_pass *pass = data;
    const descent *cd = &pass->e->descent;
    const model *m = &pass->e->model;
    for (int colour = pass->colour; colour < MIN(pass->colour + 2, cd->colours.count); colour++) {
        const int64_t first = cd->colours.start[colour],
                      count = cd->colours.start[colour + 1] - first;
        for (int64_t k = count * chunk / m->ctx->parts; k < count * (chunk + 1) / m->ctx->parts;
             k++) {
            const int v = cd->colours.vertices[first + k];
            if (colour > pass->colour) {
                cd->g[v] = m->weight * m->mass[v] * (cd->x[v] - m->predicted[v]) - m->load[v];
            } else {
                pass->z[v] = mat3_apply(&cd->inverses[v], cd->g[v]);
                cd->x[v] -= pass->z[v];
            }
        }
    }
}

// x_next = omega (x_swept - x_before) + x_before. The sweep's spectral radius is estimated along
// the last move s, which the slowest modes come to dominate: 1 - radius = y . (z - z_before) / y .
// s.
static void accelerate(engine *e, vec4 *z) {
    descent *cd = &e->descent;
    context *ctx = e->ctx;
    const bool restart = e->age == 0 || e->step < 1;
    if (e->age > 0) {
        vector_add(ctx, e->now.g, -1, cd->last_gradient, cd->g);
        vector_add(ctx, z, -1, cd->last_sweep, cd->x);
        const double gain = vector_dot(ctx, cd->g, cd->x),
                     curvature = -e->step * vector_dot(ctx, cd->g, cd->last_move);
        cd->radius = gain > 0 && curvature > gain ? 1 - gain / curvature : 0;
    }
    vector_copy(ctx, e->now.g, cd->last_gradient);
    vector_copy(ctx, z, cd->last_sweep);
    cd->omega = restart ? 1 : 4 / (4 - cd->radius * cd->radius * cd->omega);
    vector_combine(ctx, cd->omega, z, !restart, (double[]){1 - 1 / cd->omega},
                   (const vec4 *[]){cd->last_move}, z);
    vector_copy(ctx, z, cd->last_move);
}

static bool gauss_seidel(engine *e, const vec4 *q, vec4 *z) {
    descent *cd = &e->descent;
    model *m = &e->model;
    if (!colouring_update(m, &cd->colours)) {
        return false;
    }
    vector_copy(e->ctx, e->now.x, cd->x);
    vector_copy(e->ctx, q, cd->g);
    for (int colour = 0; colour < cd->colours.count; colour++) {
        if (colour > 0 &&
            !energy_add_gradient(m, cd->colours.layouts + (size_t)colour * m->term_count, cd->x,
                                 cd->g)) {
            return false;
        }
        tasks_run(e->ctx, e->ctx->parts, move_colour, &(descent_pass){e, q, z, colour});
    }
    if (!isfinite(vector_dot(e->ctx, z, z))) { // the sweep left the feasible region
        jacobi(e, q, z);
    }
    if (!e->options.no_acceleration) {
        accelerate(e, z);
    }
    return true;
}

const method method_jacobi = {
    .begin = begin, .adapt = adapt, .solve = jacobi, .quasi_newton = true};
const method method_gauss_seidel = {.begin = begin, .adapt = adapt, .solve = gauss_seidel};
