#include "adjoint/system.h"

#include "driver/krylov.h"
#include "linalg/gmres.h"

// A run of GMRES that has not cut the residual by this share has gained nothing.
static const double GAIN = 0.5;

static size_t coordinates(const adjoint_system *s) {
    return (size_t)s->w->ctx->dimension * s->w->ctx->vertex_count;
}

static double inertia_at(const taped_solve *solve, int vertex) {
    return solve->h > 0 ? integrator_blend_of(taped_rule(solve, vertex), false).h_effective : 0;
}

// ---- The islands' part ----

static bool find_factor(island *isle, inverse_grade grade) {
    engine *e = &isle->e;
    inverse_factor found;
    return inverse_find_factor(e->inverse, grade, e->now.x, &found) && krylov_assemble(e, e->now.x);
}

static bool set_up_island(world *w, island *isle, void *data) {
    const adjoint_system *s = data;
    model *m = &isle->m;
    engine_begin(&isle->e, &w->clock);
    model_choose_guides(m, false);
    model_set_inertia(m, isle->ctx.vertex_count > 0 ? inertia_at(s->solve, m->host_of[0]) : 0);
    if (!engine_ready_inverse(&isle->e)) {
        return false;
    }
    model_import_pose(m, s->solve->start, m->start);
    const bool renews = s->ledger->due && isle->e.s.stats.factorizations == 0;
    return find_factor(isle, renews ? INVERSE_RENEWED : INVERSE_NEARBY);
}

static bool renew_island(world *w, island *isle, void *data) {
    (void)w, (void)data;
    return find_factor(isle, INVERSE_CHECKED);
}

// Bodies that took different schemes may have come to share an island since.
static bool list_other_inertias(adjoint_system *s, const model *m) {
    const size_t d = m->ctx->dimension;
    for (int v = 0; s->solve->h > 0 && v < m->ctx->vertex_count; v++) {
        const int host = m->host_of[v];
        const taped_vertex own = s->solve->vertices[host],
                           first = s->solve->vertices[m->host_of[0]];
        if (own.scheme == first.scheme && own.continues == first.continues) {
            continue;
        }
        if (!LIST_RESERVE(s->w->ctx, s->extra, s->extra.count + (int)d)) {
            return false;
        }
        const double h = inertia_at(s->solve, host);
        for (size_t k = d * host; k < d * (host + 1); k++) {
            s->extra.at[s->extra.count++] =
                (matrix_entry){k, k, (1 / (h * h) - m->weight) * m->mass[v]};
        }
    }
    return true;
}

typedef struct {
    enum { MULTIPLY, MULTIPLY_PINNED, STEER, SOLVE } kind;
    const double *from;
    double *to; // which may be the same
    double tolerance;
    const double *guess;
} island_job;

static bool work_island(world *w, island *isle, void *data) {
    (void)w;
    const island_job *job = data;
    engine *e = &isle->e;
    const model *m = &isle->m;
    vec4 *given = e->best.x;
    bool ok = true;
    model_import(m, job->from, given);
    if (job->kind == SOLVE) {
        model_import(m, job->guess, e->straight);
    }
    if (job->kind == MULTIPLY) {
        krylov_multiply(e, given, e->straight);
    } else if (job->kind == MULTIPLY_PINNED) {
        EACH_PINNED(m, v) {
            e->straight[v] = graph_multiply_row(&m->pattern, m->hessian, v, given);
        }
    } else {
        EACH_PINNED(m, v) { given[v] = vec4_without(given[v], m->fixed[v]); }
        ok = job->kind == STEER ? inverse_respond(e->inverse, given, e->straight)
                                : krylov_solve(e, e->now.x, given, job->tolerance, e->straight);
    }
    model_export(m, e->straight, job->to);
    return ok;
}

static bool work(const adjoint_system *s, island_job job) {
    return world_each(s->w, work_island, &job);
}

// ---- The whole ----

static bool find_forces(const adjoint_system *s, bool only_pinned, const double *from, double *to) {
    if (!work(s, (island_job){only_pinned ? MULTIPLY_PINNED : MULTIPLY, from, .to = to})) {
        return false;
    }
    for (const matrix_entry *entry = s->extra.at; entry != list_end(s->extra); entry++) {
        to[entry->row] += entry->value * from[entry->column];
    }
    for (int r = 0; r < s->rows.count; r++) {
        const contact_row *row = &s->rows.at[r];
        rows_scatter(row->contact, s->rows.dimension, from[coordinates(s) + r] * row->pushed, to);
    }
    return true;
}

static void clear_fixed_axes(const adjoint_system *s, double *vector) {
    const int d = s->rows.dimension;
    EACH_ISLAND(s->w, isle) {
        EACH_PINNED(&isle->m, v) {
            double *own = vector + (size_t)d * isle->m.host_of[v];
            vec4_store(d, vec4_without(vec4_load(d, own), isle->m.fixed[v]), own);
        }
    }
}

static double held_move(const adjoint_system *s, const contact_row *row, const double *vector) {
    return vec4_dot(row->held, rows_gather(row->contact, s->rows.dimension, vector));
}

static bool multiply(void *data, const double *from, double *to) {
    const adjoint_system *s = data;
    if (!find_forces(s, false, from, to)) {
        return false;
    }
    clear_fixed_axes(s, to);
    for (size_t r = 0, k = coordinates(s); r < (size_t)s->rows.count; r++, k++) {
        const contact_row *row = &s->rows.at[r];
        to[k] = row->stiffness * (held_move(s, row, from) - row->compliance * from[k]);
    }
    return true;
}

// Solves the equations exactly, were the basis the Hessian's inverse.
static bool steer(void *data, const double *from, double *to) {
    const adjoint_system *s = data;
    const size_t n = coordinates(s);
    if (!work(s, (island_job){STEER, from, .to = to})) {
        return false;
    }
    if (s->rows.count == 0) {
        return true;
    }
    for (int r = 0; r < s->rows.count; r++) {
        to[n + r] = held_move(s, &s->rows.at[r], to) - from[n + r] / s->rows.at[r].stiffness;
    }
    lu_solve(&s->rows.answers, to + n);
    memcpy(to, from, n * sizeof *to);
    for (int r = 0; r < s->rows.count; r++) {
        const contact_row *row = &s->rows.at[r];
        rows_scatter(row->contact, s->rows.dimension, -to[n + r] * row->pushed, to);
    }
    return work(s, (island_job){STEER, to, .to = to});
}

static bool solve_whole(adjoint_system *s) {
    world *w = s->w;
    engine *first = &w->islands.at[0]->e; // which keeps the count, and the budgets
    solver_stats *stats = &first->s.stats;
    gmres g = {coordinates(s) + s->rows.count, multiply, steer, .data = s};
    double *forces = arena_take(w->ctx, &s->memory, g.length, sizeof *forces);
    if (!forces || !rows_condense(w, &s->rows)) {
        return false;
    }
    memcpy(forces, s->forces, coordinates(s) * sizeof *forces);
    clear_fixed_axes(s, forces);
    bool ok = gmres_begin(w->ctx, &s->memory, &g, forces, s->response), renewed = false;
    const double size = g.residual;
    solver_status status = size > 0 ? SOLVER_UNFINISHED : SOLVER_CONVERGED;
    while (ok && status == SOLVER_UNFINISHED) {
        const double before = g.residual;
        const int left = engine_options(first)->max_iterations - g.iterations;
        ok = gmres_run(&g, left, s->tolerance * size);
        stats->iterations = g.iterations;
        stats->residual = g.residual;
        stats->relative_residual = g.residual / size;
        status = g.residual <= s->tolerance * size          ? SOLVER_CONVERGED
                 : renewed && !(g.residual < GAIN * before) ? SOLVER_PRECISION_LIMIT
                                                            : engine_check_budgets(first);
        if (ok && status == SOLVER_UNFINISHED && !renewed) {
            renewed = true;
            ok = world_each(w, renew_island, NULL) && rows_condense(w, &s->rows);
        }
    }
    EACH_ISLAND(w, isle) { isle->e.s.stats.status = status; }
    return ok;
}

// As in the solves themselves, a rebuild is due once one costs more than the mean since the last.
static void keep_ledger(const adjoint_system *s) {
    rebuild_ledger *ledger = s->ledger;
    double cost = 0;
    EACH_ISLAND(s->w, isle) { cost = fmax(cost, inverse_rebuild_cost(isle->e.inverse)); }
    if (s->stats.factorizations > 0) {
        *ledger = (rebuild_ledger){0};
    }
    ledger->iterations += s->stats.iterations;
    ledger->solves++;
    ledger->due = s->stats.iterations * ledger->solves >= ledger->iterations + cost;
}

bool system_solve(adjoint_system *s) {
    world *w = s->w;
    context *ctx = w->ctx;
    const taped_solve *solve = s->solve;
    const element_poses poses = {solve->h, solve->start, solve->end, NULL};
    elements_move_anchors(&w->given, solve->end);
    if (!rows_list(ctx, &s->memory, solve, &s->rows) ||
        !TAKE(ctx, &s->memory, s->response, coordinates(s) + s->rows.count) ||
        !TAKE(ctx, &s->memory, s->reactions, coordinates(s)) ||
        !elements_list_anchor_stiffness(&w->given, &poses, &s->extra) ||
        !rounds_begin(w, solve->h, solve->end, PURPOSE_INSPECT) ||
        !world_each(w, set_up_island, s)) {
        return false;
    }
    EACH_ISLAND(w, isle) {
        if (!list_other_inertias(s, &isle->m)) {
            return false;
        }
    }
    const bool symmetric = s->rows.count == 0 && s->extra.count == 0;
    if (!(symmetric ? work(s, (island_job){SOLVE, s->forces, s->response, s->tolerance, s->guess})
                    : solve_whole(s))) {
        return false;
    }
    s->stats = world_stats(w);
    keep_ledger(s);
    return find_forces(s, true, s->response, s->reactions);
}

void system_release(adjoint_system *s) {
    arena_clear(s->w->ctx, &s->extra.memory);
    arena_clear(s->w->ctx, &s->memory);
}
