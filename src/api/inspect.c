// The energy and its derivatives at a pose of the host's choosing.
#include "api/handle.h"

#include "driver/krylov.h"

static bool begin(solver_handle *s, double h, const double *x) {
    return check_time_step(&s->ctx, h, true) && check_vector(&s->ctx, x, "x") &&
           rounds_begin(&s->w, h, x, PURPOSE_INSPECT);
}

static bool evaluate_island(world *w, island *isle, void *predicted) {
    model *m = &isle->m;
    model_import_pose(m, w->h > 0 ? predicted : w->x, m->predicted);
    return model_settle(m) && engine_evaluate(&isle->e, m->start);
}

static bool evaluate(solver_handle *s, double h, const double *predicted, const double *x,
                     double *energy, double *gradient) {
    const size_t d = s->ctx.dimension;
    if ((h > 0 && !check_vector(&s->ctx, predicted, "predicted")) || !begin(s, h, x) ||
        !world_each(&s->w, evaluate_island, (void *)predicted)) {
        return false;
    }
    double sum = 0;
    EACH_ISLAND(&s->w, isle) {
        const model *m = &isle->m;
        const iterate *it = &isle->e.now;
        sum += it->energy + energy_offset(m);
        for (int v = 0; gradient && v < isle->ctx.vertex_count; v++) {
            vec4_store((int)d, it->g[v] + iterate_reaction(m, it, v), gradient + d * m->host_of[v]);
        }
    }
    if (energy) {
        *energy = sum;
    }
    return true;
}

solver_error solver_evaluate(solver_handle *solver, double h, const double *predicted,
                             const double *x, double *energy, double *gradient) {
    return API_CALL(solver, evaluate(solver, h, predicted, x, energy, gradient));
}

static bool check_term(solver_handle *s, int id, const double *x, double *gradient_error,
                       double *hessian_error) {
    input_term *t = input_find_term(&s->w.given, id);
    return t && check_present(&s->ctx, gradient_error, "gradient_error") &&
           check_present(&s->ctx, hessian_error, "hessian_error") &&
           check_vector(&s->ctx, x, "x") &&
           input_check_term(&s->w.given, t, s->w.h > 0 ? s->w.h : 1, x, gradient_error,
                            hessian_error);
}

solver_error solver_check_term(solver_handle *solver, int id, const double *x,
                               double *gradient_error, double *hessian_error) {
    return API_CALL(solver, check_term(solver, id, x, gradient_error, hessian_error));
}

// ---- The Hessian ----

// Each island leaves its result in its engine's `straight`, until all have succeeded.
typedef struct {
    const double *vector;
    double tolerance; // 0 for a product
    bool assembles;
} hessian_job;

static bool apply_hessian(world *w, island *isle, void *data) {
    const hessian_job *job = data;
    engine *e = &isle->e;
    vec4 *given = e->best.x;
    engine_begin(e, &w->clock);
    model_choose_guides(&isle->m, false);
    const unsigned assemblies = isle->m.assemblies;
    if (job->tolerance > 0 && !engine_ready_inverse(e)) {
        return false;
    }
    if ((job->assembles || isle->m.assemblies != assemblies) &&
        !krylov_assemble(e, isle->m.start)) {
        return false;
    }
    model_import(&isle->m, job->vector, given);
    if (job->tolerance > 0) {
        memset(e->straight, 0, isle->ctx.vertex_count * sizeof *e->straight);
        return krylov_solve(e, isle->m.start, given, job->tolerance, e->straight);
    }
    krylov_multiply(e, given, e->straight);
    return true;
}

static bool deliver(world *w, island *isle, void *result) {
    (void)w;
    model_export(&isle->m, isle->e.straight, result);
    return true;
}

static bool use_hessian(solver_handle *s, double h, const double *x, hessian_job *job,
                        double *result) {
    world *w = &s->w;
    if (!x && !(s->has_hessian && h == w->h)) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT,
                    "x is NULL, but the call before has left no Hessian for this time step");
    }
    if (!check_vector(&s->ctx, job->vector, "the vector") ||
        !check_present(&s->ctx, result, "the result")) {
        return false;
    }
    s->has_hessian = false;
    job->assembles = x != NULL;
    w->clock = (solve_clock){.started = context_seconds()};
    if ((x && !begin(s, h, x)) || !world_each(w, apply_hessian, job)) {
        return false;
    }
    s->has_hessian = true;
    return world_each(w, deliver, result);
}

solver_error solver_multiply_hessian(solver_handle *solver, double h, const double *x,
                                     const double *vector, double *product) {
    return API_READ(solver, use_hessian(solver, h, x, &(hessian_job){.vector = vector}, product));
}

static bool solve_hessian(solver_handle *s, double h, const double *x, hessian_job *job,
                          double *solution, solver_status *status) {
    if (!(job->tolerance > 0 && job->tolerance < 1)) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT,
                    "the tolerance is %g, but must be between 0 and 1", job->tolerance);
    }
    if (!check_present(&s->ctx, status, "status") || !use_hessian(s, h, x, job, solution)) {
        return false;
    }
    s->stats = world_stats(&s->w);
    *status = s->stats.status;
    return true;
}

solver_error solver_solve_hessian(solver_handle *solver, double h, const double *x,
                                  const double *forces, double tolerance, double *solution,
                                  solver_status *status) {
    return API_READ(solver, solve_hessian(solver, h, x,
                                          &(hessian_job){.vector = forces, .tolerance = tolerance},
                                          solution, status));
}

static bool find_modes(solver_handle *s, const double *x, const solver_modes *given,
                       solver_status *status) {
    solver_modes modes;
    if (!copy_sized(&s->ctx, given, &modes, sizeof modes, "modes") ||
        !check_present(&s->ctx, modes.frequencies, "frequencies") ||
        !check_present(&s->ctx, status, "status")) {
        return false;
    }
    if (modes.count == 0) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT, "the count of modes is 0, but must be from 1 on");
    }
    if (!begin(s, 0, x) || !modes_find(&s->w, &modes)) {
        return false;
    }
    s->stats = world_stats(&s->w);
    *status = s->stats.status;
    return true;
}

solver_error solver_find_modes(solver_handle *solver, const double *x, const solver_modes *modes,
                               solver_status *status) {
    return API_CALL(solver, find_modes(solver, x, modes, status));
}
