// What contact pairs cost while they exert no force: a new hundred at each step, at random.
#include "cases.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>

enum { PAIRS = 100 };

typedef struct {
    int vertex_count;
    unsigned short seed[3];
    int stencils[2 * PAIRS];
} pair_list;

static int evaluate_apart(void *user, const solver_batch *batch) {
    (void)user;
    (void)batch;
    return 0;
}

static int draw_pairs(void *user, solver_update *update) {
    pair_list *list = user;
    if (update->phase != SOLVER_PHASE_BEGIN) {
        return 0;
    }
    const int half = list->vertex_count / 2;
    for (int k = 0; k < 2 * PAIRS; k++) {
        list->stencils[k] = k % 2 * half + (int)(nrand48(list->seed) % half);
    }
    update->changed = 1;
    update->count = PAIRS;
    update->stencils = list->stencils;
    return 0;
}

static double time_steps(const bench_case *c, bool with_pairs) {
    scene_simulation simulation;
    scene_message message = {""};
    pair_list list = {c->scene->mesh->vertex_count, {1, 2, 3}, {0}};
    const solver_term term = {sizeof term,
                              2,
                              .evaluate = evaluate_apart,
                              .user = &list,
                              .flags = SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_RELATIVE,
                              .update = draw_pairs};
    case_start(c, (solver_options){0}, &simulation);
    bool ok = !(with_pairs && solver_add_term(simulation.solver, &term, NULL)) &&
              !scene_prepare(&simulation, &message);
    double seconds = 0;
    for (int step = 0; ok && step < c->steps; step++) {
        solver_stats stats;
        ok = !scene_advance(&simulation, &stats, &message) && stats.status == SOLVER_CONVERGED;
        seconds += stats.seconds;
    }
    if (!ok) {
        bench_die("%s did not converge. %s", c->name, message.text);
    }
    scene_stop(&simulation);
    return seconds / c->steps;
}

static void measure(const bench_case *c, void *plan) {
    double least[2] = {INFINITY, INFINITY};
    for (int run = 0; run < 2 * ((const bench_plan *)plan)->runs; run++) {
        least[run % 2] = fmin(least[run % 2], time_steps(c, run % 2));
    }
    printf("| %s | %.2f | %.2f | %.2f |\n", c->name, 1e3 * least[0], 1e3 * least[1],
           least[1] / least[0]);
}

void suite_pairs(const bench_plan *plan) {
    puts("| Case | Best step (ms) | With the pairs (ms) | Ratio |\n|---|--:|--:|--:|");
    cases_visit(plan, measure, (void *)plan);
}
