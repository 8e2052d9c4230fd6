// Coordinate descent: dx_i = -H_ii^-1 g_i. Jacobi moves all vertices at once. Gauss-Seidel moves
// one colour after another, with Chebyshev acceleration, as in Chen et al., "Vertex Block Descent",
// arXiv 2403.06321.
#include "base/tasks.h"
#include "linalg/vector.h"
#include "methods/backend.h"
#include "model/colouring.h"

// The blocks cost several gradients and change slowly, so an accelerated solve keeps them this
// long.
enum { BLOCK_LIFE = 32 };
// A block with a pivot under this share of its stiffness is taken as a multiple of the identity.
static const double LEAST_PIVOT = 1e-10;

typedef struct {
    inverse base;
    arena memory;
    mat3 *inverses; // of each H_ii
    unsigned term_version;
    colouring colours;
    vec4 *x, *g;                                  // during a sweep
    vec4 *last_sweep, *last_move, *last_gradient; // Chebyshev: of the iteration before
    double omega, radius;
} descent;

static void invert_blocks(void *data, int part, int begin, int end) {
    (void)part;
    const descent *cd = data;
    const model *m = cd->base.given.m;
    for (int v = begin; v < end; v++) {
        mat3 *block = &cd->inverses[v];
        if (!mat3_invert(m->ctx->dimension, m->fixed[v], LEAST_PIVOT * m->stiffness[v], *block,
                         block)) {
            mat3_invert(m->ctx->dimension, m->fixed[v], 0, mat3_diagonal(m->stiffness[v]), block);
        }
    }
}

typedef struct {
    const descent *cd;
    const vec4 *q;
    vec4 *z;
    int colour;
} descent_pass;

static void jacobi_part(void *data, int part, int begin, int end) {
    (void)part;
    const descent_pass *pass = data;
    for (int v = begin; v < end; v++) {
        pass->z[v] = mat3_apply(&pass->cd->inverses[v], pass->q[v]);
    }
}

static bool jacobi(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z) {
    (void)now;
    tasks_over_vertices(inv->given.m->ctx, jacobi_part, &(descent_pass){(descent *)inv, q, z, 0});
    return true;
}

// Moves a share of one colour's vertices, and clears the same share of the next colour's gradients.
static void move_colour(void *data, int chunk, int worker) {
    (void)worker;
    const descent_pass *pass = data;
    const descent *cd = pass->cd;
    const model *m = cd->base.given.m;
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
static void accelerate(descent *cd, const inverse_moment *now, vec4 *z) {
    context *ctx = cd->base.given.m->ctx;
    const bool restart = now->age == 0 || now->step < 1;
    if (now->age > 0) {
        vector_add(ctx, now->it->g, -1, cd->last_gradient, cd->g);
        vector_add(ctx, z, -1, cd->last_sweep, cd->x);
        const double gain = vector_dot(ctx, cd->g, cd->x),
                     curvature = -now->step * vector_dot(ctx, cd->g, cd->last_move);
        cd->radius = gain > 0 && curvature > gain ? 1 - gain / curvature : 0;
    }
    vector_copy(ctx, now->it->g, cd->last_gradient);
    vector_copy(ctx, z, cd->last_sweep);
    cd->omega = restart ? 1 : 4 / (4 - cd->radius * cd->radius * cd->omega);
    vector_combine(ctx, cd->omega, z, !restart, (double[]){1 - 1 / cd->omega},
                   (const vec4 *[]){cd->last_move}, z);
    vector_copy(ctx, z, cd->last_move);
}

static bool gauss_seidel(inverse *inv, const inverse_moment *now, const vec4 *q, vec4 *z) {
    descent *cd = (descent *)inv;
    model *m = inv->given.m;
    if (!colouring_update(m, &cd->colours)) {
        return false;
    }
    vector_copy(m->ctx, now->it->x, cd->x);
    vector_copy(m->ctx, q, cd->g);
    for (int colour = 0; colour < cd->colours.count; colour++) {
        if (colour > 0 &&
            !energy_add_gradient(m, cd->colours.layouts + (size_t)colour * m->terms.count, cd->x,
                                 cd->g)) {
            return false;
        }
        tasks_run(m->ctx, m->ctx->parts, move_colour, &(descent_pass){cd, q, z, colour});
    }
    if (!isfinite(vector_dot(m->ctx, z, z))) { // the sweep left the feasible region
        jacobi(inv, now, q, z);
    }
    if (!inv->given.options->no_acceleration) {
        accelerate(cd, now, z);
    }
    return true;
}

static bool allocate(descent *cd) {
    context *ctx = cd->base.given.m->ctx;
    if (cd->memory.newest) {
        return true;
    }
    TAKE_VERTICES(ctx, &cd->memory, cd->inverses);
    TAKE_VERTICES(ctx, &cd->memory, cd->x);
    TAKE_VERTICES(ctx, &cd->memory, cd->g);
    TAKE_VERTICES(ctx, &cd->memory, cd->last_sweep);
    TAKE_VERTICES(ctx, &cd->memory, cd->last_move);
    TAKE_VERTICES(ctx, &cd->memory, cd->last_gradient);
    const bool ok = !cd->memory.failed;
    if (!ok) {
        arena_clear(ctx, &cd->memory);
    }
    return ok;
}

static bool refresh(inverse *inv, inverse_reason reason, const inverse_moment *now, bool *changed) {
    descent *cd = (descent *)inv;
    model *m = inv->given.m;
    *changed = false;
    if (reason == INVERSE_HOST_ASKS || reason == INVERSE_SOLVE_BEGINS) {
        return allocate(cd) && (inv->kind == &backend_jacobi || colouring_update(m, &cd->colours));
    }
    const bool stale = inv->given.options->no_acceleration || now->age % BLOCK_LIFE == 0 ||
                       cd->term_version != m->term_version || contacts_have_springs(m);
    if (reason == INVERSE_ITERATION_BEGINS && stale) {
        if (!hessian_diagonal(m, now->it->x, cd->inverses)) {
            return false;
        }
        tasks_over_vertices(m->ctx, invert_blocks, cd);
        cd->term_version = m->term_version;
    }
    return true;
}

// It has no use for a basis itself, so one is built only to answer a question, and never kept up.
static basis_plan set_up(inverse *inv) {
    return (basis_plan){.packs = inv->given.options->precision == SOLVER_PRECISION_AUTO};
}

static bool basis_serves(const inverse *inv, inverse_grade grade) {
    (void)inv, (void)grade;
    return false;
}

static void release(inverse *inv) {
    descent *cd = (descent *)inv;
    arena_clear(inv->given.m->ctx, &cd->colours.memory);
    arena_clear(inv->given.m->ctx, &cd->memory);
}

const backend_table backend_jacobi = {sizeof(descent),
                                      {.quasi_newton = true, .remembers = true},
                                      set_up,
                                      refresh,
                                      jacobi,
                                      basis_serves,
                                      .release = release};
const backend_table backend_gauss_seidel = {sizeof(descent),
                                            {.remembers = true, .smooths = true},
                                            set_up,
                                            refresh,
                                            gauss_seidel,
                                            basis_serves,
                                            .release = release};
