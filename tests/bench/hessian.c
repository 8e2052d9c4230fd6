// solver_solve_hessian after some steps, against CHOLMOD's factorisation and solve of that matrix.
#include "cases.h"
#include "core/inside.h"
#include "suites.h"

#include <stdlib.h>

enum { REPEATS = 5 };
static const double TOLERANCE = 1e-8;

// Without assembly or analysis, and with the better of one BLAS thread and all.
static double time_cholmod(const solver_handle *solver) {
    const engine *e = inside_engine(solver);
    factor_request request = basis_request(inside_basis(solver), e->now.x);
    factor *f = factor_create(e->ctx);
    double least = INFINITY;
    request.form = FACTOR_DOUBLES;
    for (int k = 0; k < 2 * REPEATS; k++) {
        bool definite = false;
        request.blas_threads = k % 2 ? e->ctx->workers : 1;
        const double start = scene_clock();
        if (!f || !factor_compute(f, &request, &definite) || !definite ||
            !factor_solve(f, e->m->load, e->spare)) {
            bench_die("CHOLMOD could not factor the Hessian");
        }
        least = fmin(least, scene_clock() - start);
    }
    factor_destroy(f);
    return least;
}

// With assembly, and any rebuild that the first call needs.
static double time_solve(const scene_simulation *s, const double *forces, solver_stats *stats) {
    solver_status status;
    const double start = scene_clock();
    if (solver_solve_hessian(s->solver, s->scene->dt, s->x, forces, TOLERANCE, s->scratch,
                             &status) ||
        status != SOLVER_CONVERGED) {
        bench_die("the solve did not converge: %s", solver_message(s->solver));
    }
    const double seconds = scene_clock() - start;
    *stats = inside_engine(s->solver)->s.stats;
    return seconds;
}

static void measure(void *data) {
    const bench_case *c = data;
    scene_simulation simulation;
    scene_message message;
    solver_stats stats;
    double *forces = bench_allocate(case_coordinates(c), sizeof *forces), own = 0;
    unsigned short seed[3] = {1, 2, 3};
    int iterations = 0, factorizations = 0;
    for (size_t k = 0; k < case_coordinates(c); k++) {
        forces[k] = erand48(seed) - 0.25;
    }
    case_start(c, (solver_options){0}, &simulation);
    for (int step = 1; step <= c->steps; step++) {
        if (scene_advance(&simulation, &stats, &message)) {
            bench_die("%s: %s", c->name, message.text);
        }
        own += time_solve(&simulation, forces, &stats) / c->steps;
        iterations += stats.iterations;
        factorizations += stats.factorizations;
    }
    const double direct = time_cholmod(simulation.solver);
    printf("| %s | %.1f | %.1f | %d | %.1f | %.2f |\n", c->name, 1e3 * own,
           (double)iterations / c->steps, factorizations, 1e3 * direct, own / direct);
    scene_stop(&simulation);
    free(forces);
}

static void measure_apart(const bench_case *c, void *data) {
    (void)data;
    bench_isolate(measure, (void *)c);
}

void suite_hessian(const bench_plan *plan) {
    puts("| Case | Solve (ms) | Iterations | Factorisations | CHOLMOD (ms) | Share |\n"
         "|---|--:|--:|--:|--:|--:|");
    cases_visit(plan, measure_apart, NULL);
    printf(
        "\nThe mean of one solve to %g after each step, with assembly, against CHOLMOD's best.\n",
        TOLERANCE);
}
