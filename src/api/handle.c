// Making and configuring a handle, and the names of things.
#include "api/handle.h"

#include "abi/sized.h"
#include "base/tasks.h"

enum { MAX_VERTICES = 100000000, DEFAULT_ITERATIONS = 10000 };
static const double DEFAULT_TOLERANCE = 1e-5;

ABI_ENDS_WITH(solver_host, workers);
ABI_ENDS_WITH(solver_options, rebuild_steps);
ABI_ENDS_WITH(solver_term, least_time_step);
ABI_ENDS_WITH(solver_stats, parts);
ABI_ENDS_WITH(solver_edit, parameters);
ABI_ENDS_WITH(solver_modes, user);

const char *solver_version(void) { return CONDENSE_VERSION; }

const char *solver_error_name(solver_error error) {
    static const char *const names[] = {
        "ok",         "bad argument", "no memory", "callback failed",
        "not finite", "infeasible",   "not held",  "too large"};
    return (size_t)error < sizeof names / sizeof *names ? names[error] : "unknown error";
}

const char *solver_status_name(solver_status status) {
    static const char *const names[] = {"unfinished", "converged", "iteration limit",
                                        "time limit", "stalled",   "precision limit",
                                        "cancelled"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *solver_message(const solver_handle *solver) {
    return solver ? solver->ctx.message
                  : "there is no solver: solver_create needs a dimension from 1 to 3, from 0 to "
                    "100000000 vertices, enough memory, and in any solver_host its size, both or "
                    "neither of allocate and release, and from 1 to 256 workers for parallel_for";
}

static bool read_host(context *ctx, const solver_host *given, solver_host *host) {
    *host = (solver_host){0};
    return !given ||
           (copy_sized(ctx, given, host, sizeof *host, "host") &&
            !host->allocate == !host->release &&
            (!host->parallel_for || (host->workers >= 1 && host->workers <= MAX_WORKERS)));
}

solver_error solver_create(int dimension, int vertex_count, const solver_host *host,
                           solver_handle **solver) {
    context ctx;
    solver_host services;
    if (solver) {
        *solver = NULL;
    }
    if (!solver || dimension < 1 || dimension > 3 || vertex_count < 0 ||
        !read_host(&ctx, host, &services)) {
        return SOLVER_BAD_ARGUMENT;
    }
    if (vertex_count > MAX_VERTICES) {
        return SOLVER_TOO_LARGE;
    }
    context_init(&ctx, dimension, vertex_count, &services);
    arena memory = {0};
    solver_handle *s = arena_take(&ctx, &memory, 1, sizeof *s);
    if (!s) {
        return SOLVER_NO_MEMORY;
    }
    s->ctx = ctx;
    s->memory = memory;
    atomic_flag_clear(&s->allocator_busy);
    s->ctx.allocator_busy = &s->allocator_busy;
    s->ctx.external = &s->external;
    if (!world_init(&s->ctx, &s->w) || !LIST_RESERVE(&s->ctx, s->reactions, vertex_count)) {
        solver_destroy(s);
        return SOLVER_NO_MEMORY;
    }
    *solver = s;
    return solver_set_options(s, &(solver_options){.size = sizeof(solver_options)});
}

void solver_destroy(solver_handle *solver) {
    if (solver) {
        (void)solver_record(solver, false);
        world_release(&solver->w);
        tasks_stop(&solver->ctx);
        context ctx = solver->ctx;
        ctx.allocator_busy = NULL; // it lies in the memory that goes
        arena_clear(&ctx, &solver->reactions.memory);
        arena_clear(&ctx, &solver->memory);
    }
}

static bool add_vertices(solver_handle *s, int count) {
    if (count < 0) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT, "the count of vertices to add is %d", count);
    }
    if (count > MAX_VERTICES - s->ctx.vertex_count) {
        return FAIL(&s->ctx, SOLVER_TOO_LARGE, "there would be more than %d vertices",
                    MAX_VERTICES);
    }
    return LIST_RESERVE(&s->ctx, s->reactions, s->ctx.vertex_count + count) &&
           input_add_vertices(&s->w.given, count);
}

solver_error solver_add_vertices(solver_handle *solver, int count) {
    return API_CALL(solver, add_vertices(solver, count));
}

static bool check_options(context *ctx, const solver_options *o) {
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {
        {"method", o->method, 0, SOLVER_JGS2},
        {"integrator", o->integrator, 0, SOLVER_NEWMARK},
        {"threads", o->threads, 0, MAX_WORKERS},
        {"blas_threads", o->blas_threads, 0, MAX_WORKERS},
        {"max_iterations", o->max_iterations, 0, 1e9},
        {"sweep", o->sweep, 0, SOLVER_SWEEP_JACOBI},
        {"basis_form", o->basis_form, 0, SOLVER_BASIS_EXPLICIT},
        {"basis_policy", o->basis_policy, 0, SOLVER_POLICY_PERIODIC},
        {"block_refresh", o->block_refresh, 0, SOLVER_BLOCKS_EACH_ITERATION},
        {"precision", o->precision, 0, SOLVER_PRECISION_DOUBLE},
        {"rebuild_interval", o->rebuild_interval, o->basis_policy == SOLVER_POLICY_PERIODIC, 1e9},
        {"tolerance", o->tolerance, 0, 0.5},
        {"force_tolerance", o->force_tolerance, 0, 1e300},
        {"max_seconds", o->max_seconds, 0, 1e300},
        {"rebuild_steps", (double)o->rebuild_steps, 0, 1e6},
    };
    for (size_t k = 0; k < sizeof ranges / sizeof *ranges; k++) {
        if (!(ranges[k].value >= ranges[k].least && ranges[k].value <= ranges[k].most)) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT, "the option %s is %g, but must be from %g to %g",
                        ranges[k].name, ranges[k].value, ranges[k].least, ranges[k].most);
        }
    }
    return true;
}

static bool set_options(solver_handle *s, const solver_options *given) {
    solver_options o;
    if (!copy_sized(&s->ctx, given, &o, sizeof o, "options") || !check_options(&s->ctx, &o)) {
        return false;
    }
    o.max_iterations = o.max_iterations ? o.max_iterations : DEFAULT_ITERATIONS;
    o.tolerance = o.tolerance > 0 ? o.tolerance : DEFAULT_TOLERANCE;
    if (o.block_refresh == SOLVER_BLOCKS_DEFAULT) {
        o.block_refresh = o.basis_form == SOLVER_BASIS_EXPLICIT ? SOLVER_BLOCKS_EACH_ITERATION
                                                                : SOLVER_BLOCKS_WITH_BASIS;
    }
    engine_settings settings = s->w.settings;
    settings.options = o;
    world_configure(&s->w, &settings);
    return true;
}

solver_error solver_set_options(solver_handle *solver, const solver_options *options) {
    return API_CALL(solver, set_options(solver, options));
}

solver_error solver_set_trace(solver_handle *solver, solver_trace *trace, void *user,
                              int with_positions) {
    if (solver) {
        solver->w.trace = trace;
        solver->w.trace_user = user;
        solver->w.trace_positions = trace && with_positions;
    }
    return API_CALL(solver, true);
}
