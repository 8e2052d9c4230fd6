// What one iteration of each back-end costs, whether or not it would soon converge.
#include "suites.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ITERATIONS = 100 }; // of a step

// The basis is never rebuilt, so that no factorisation is counted.
#define KEPT .basis_policy = SOLVER_POLICY_COROTATED
#define FRESH .block_refresh = SOLVER_BLOCKS_EACH_ITERATION
static const peer BACK_ENDS[] = {
    {.name = "cc", .options = {KEPT}},
    {.name = "iteration-blocks", .options = {KEPT, FRESH}},
    {.name = "jgs2", .options = {.method = SOLVER_JGS2, KEPT}},
    {.name = "jgs2-iteration-blocks", .options = {.method = SOLVER_JGS2, KEPT, FRESH}},
    {.name = "cd", .options = {.method = SOLVER_CD}},
    {.name = "cd-plain", .options = {.method = SOLVER_CD, .no_acceleration = 1}},
    {.name = "cd-jacobi", .options = {.method = SOLVER_CD, .sweep = SOLVER_SWEEP_JACOBI}},
    {.name = "newton", .options = {.method = SOLVER_NEWTON}},
    {0}};

static void time_back_end(const bench_plan *plan, const bench_case *c, const peer *solver) {
    trial_request request = {c, *solver, c->steps, plan->budget, .cap = 10 * plan->budget};
    trial *t = bench_allocate(1, sizeof *t);
    trial_totals total = {0};
    double least = INFINITY, most = 0;
    request.solver.options.max_iterations = MOST_ITERATIONS;
    for (int run = 0; run < plan->runs; run++) {
        trial_run(&request, t);
        total = trial_total(t, t->count);
        if (t->outcome != TRIAL_DONE || total.iterations == 0) {
            printf("| %s | %d | `%s` | none finished | |\n", c->name, c->elements, solver->name);
            free(t);
            return;
        }
        least = fmin(least, 1e3 * total.seconds / total.iterations);
        most = fmax(most, 1e3 * total.seconds / total.iterations);
    }
    printf("| %s | %d | `%s` | %d | %.2f to %.2f |\n", c->name, c->elements, solver->name,
           total.iterations, least, most);
    free(t);
}

static void time_back_ends(const bench_case *c, void *data) {
    const bench_plan *plan = data;
    for (const peer *solver = BACK_ENDS; solver->name; solver++) {
        if (bench_listed(plan->peers, solver->name)) {
            time_back_end(plan, c, solver);
        }
    }
}

void suite_iterations(const bench_plan *plan) {
    puts("| Case | Elements | Solver | Iterations | Time an iteration (ms) "
         "|\n|---|--:|---|--:|--:|");
    cases_visit(plan, time_back_ends, (void *)plan);
    printf("\nThe whole time of steps of up to %d iterations, over their number.\n"
           "`cd-plain` has no Chebyshev acceleration, and new blocks at each iteration.\n",
           MOST_ITERATIONS);
}
