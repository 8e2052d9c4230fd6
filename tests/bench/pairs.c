// What contact pairs cost while they exert no force: a new hundred at each step, at random.
#include "cases.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>

enum { PAIRS = 100 };

typedef struct {
    int vertex_count, count;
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
    update->count = list->count;
    update->stencils = list->stencils;
    return 0;
}

typedef enum { ALONE, WITH_CALLBACK, WITH_PAIRS, VARIANTS } variant;

static double time_steps(const bench_case *c, variant kind) {
    scene_simulation simulation;
    scene_message message = {""};
    pair_list list = {c->scene->mesh->vertex_count, kind == WITH_PAIRS ? PAIRS : 0, {1, 2, 3}, {0}};
    const solver_term term = {sizeof term,
                              2,
                              .evaluate = evaluate_apart,
                              .user = &list,
                              .flags = SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_RELATIVE,
                              .update = draw_pairs};
    case_start(c, (solver_options){0}, &simulation);
    bool ok = !(kind != ALONE && solver_add_term(simulation.solver, &term, NULL)) &&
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
    double least[VARIANTS] = {INFINITY, INFINITY, INFINITY};
    for (int run = 0; run < VARIANTS * ((const bench_plan *)plan)->runs; run++) {
        least[run % VARIANTS] = fmin(least[run % VARIANTS], time_steps(c, run % VARIANTS));
    }
    printf("| %s | %.2f | %.2f | %.2f |\n", c->name, 1e3 * least[ALONE], 1e3 * least[WITH_CALLBACK],
           1e3 * least[WITH_PAIRS]);
}

void suite_pairs(const bench_plan *plan) {
    puts(
        "| Case | Best step (ms) | With an `update` callback | And its pairs |\n|---|--:|--:|--:|");
    cases_visit(plan, measure, (void *)plan);
}
