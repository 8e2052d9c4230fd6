// A body whose strain gathers in one place, which cc then solves for apart.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"
#include <stdio.h>

enum { STEPS = 10 };

static void take_step(problem *p, double h) {
    expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
    expect_at_most(reference_residuals(p).relative, 1.01e-5);
}

static void advance_to_hot_spot(problem *p) {
    p->stats.local_iterations = 0;
    for (int step = 0; step < STEPS && p->stats.local_iterations == 0; step++) {
        problem_pluck(p, step);
        take_step(p, PLUCKED_STEP);
    }
    expect_at_least(p->stats.local_iterations, 1);
}

typedef struct {
    int iterations, local_iterations;
    double *x;
} outcome;

static outcome run(problem *p, solver_options o, double h) {
    outcome result = {0};
    problem_pluck(p, 0);
    problem_open(p, o);
    for (int step = 0; step < STEPS; step++) {
        problem_pluck(p, step);
        expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
        result.iterations += p->stats.iterations;
        result.local_iterations += p->stats.local_iterations;
    }
    result.x = copy_of(p->size, p->x);
    problem_close(p);
    return result;
}

static void hot_spot_gives_newtons_answer(void) {
    for (int k = 0; k < 3; k++) {
        describe("%s", (const char *[]){"backward Euler", "BDF2 with damping", "statics"}[k]);
        problem *p = problem_plucked(k == 1 ? 0.01 : 0);
        solver_options o = {.integrator = k == 1 ? SOLVER_BDF2 : SOLVER_BACKWARD_EULER};
        const double h = k == 2 ? 0 : PLUCKED_STEP;
        const outcome cc = run(p, o, h);
        o.method = SOLVER_NEWTON;
        const outcome newton = run(p, o, h);
        expect_at_least(cc.local_iterations, 1);
        expect_equal(newton.local_iterations, 0);
        expect_at_most(distance(p->size, cc.x, newton.x), 1e-4 * distance(p->size, cc.x, p->rest));
    }
}

static outcome run_watched(int tie_count) {
    problem *p = problem_plucked(0);
    solver_term watcher = ties(p, 1, tie_count, (int[]){PLUCKED_VERTEX - 1}, 1e-9);
    watcher.update = watch_idly;
    problem_add_term(p, watcher);
    return run(p, (solver_options){0}, PLUCKED_STEP);
}

// An update callback must see every move, so its term rules a hot spot out while it acts.
static void hot_spot_saves_iterations(void) {
    const outcome with = run_watched(0), without = run_watched(1);
    expect_equal(without.local_iterations, 0);
    expect_at_least(with.local_iterations, 1);
    expect_at_most(with.iterations, 0.8 * without.iterations);
}

static void hot_spot_ignores_the_number_of_threads(void) {
    problem *p = problem_plucked(0);
    const outcome one = run(p, (solver_options){.threads = 1}, PLUCKED_STEP);
    const outcome three = run(p, (solver_options){.threads = 3}, PLUCKED_STEP);
    expect_at_least(one.local_iterations, 1);
    expect_equal(three.local_iterations, one.local_iterations);
    expect(identical(p->size, one.x, three.x));
}

static void hot_spot_follows_edits(void) {
    for (int edit = 0; edit < 5; edit++) {
        describe("edit %d", edit);
        problem *p = problem_plucked(0);
        const int inside = PLUCKED_VERTEX - 1;
        problem_open(p, (solver_options){.threads = 2});
        advance_to_hot_spot(p);
        if (edit == 0) {
            p->pins[inside] = SOLVER_AXIS_X;
        } else if (edit == 1) {
            problem_add_term(p, ties(p, 2, 1, (int[]){inside, p->n / 2}, 1e5));
        } else if (edit == 2) {
            p->masses[inside] *= 1000;
        } else if (edit == 3) {
            problem_configure(p, (solver_options){.threads = 1});
        }
        problem_send(p);
        for (int step = 0; step < 3; step++) {
            take_step(p, edit == 4 ? 5 * PLUCKED_STEP : PLUCKED_STEP);
        }
        expect(edit != 0 || p->x[3 * inside] == p->rest[3 * inside]);
    }
}

// It adds nothing, and its parameter is each element's own index.
typedef struct {
    int calls, failing_call, failed_element, wrong_indices;
} roll_call;

static int check_indices(void *user, const solver_batch *batch) {
    roll_call *roll = user;
    for (int e = 0; e < batch->count; e++) {
        roll->wrong_indices += batch->parameters[e] != batch->elements[e];
    }
    roll->failed_element = batch->elements[0];
    return ++roll->calls == roll->failing_call ? 7 : 0;
}

static void hot_spot_names_elements_as_the_host_does(void) {
    problem *p = problem_plucked(0);
    roll_call roll = {0};
    // So many that a step does not begin by surveying them.
    const int count = 2 * p->n;
    int *vertices = random_permutation(count);
    double *indices = numbers(count);
    for (int k = 0; k < count; k++) {
        vertices[k] /= 2;
        indices[k] = k;
    }
    problem_open(p, (solver_options){0});
    const solver_term term = {.size = sizeof term,
                              .arity = 1,
                              .count = count,
                              .stencils = vertices,
                              .evaluate = check_indices,
                              .user = &roll,
                              .parameter_count = 1,
                              .parameters = indices};
    const int id = p->ids[problem_add_term(p, term)];
    advance_to_hot_spot(p);
    expect_equal(roll.wrong_indices, 0);

    // The next step begins in the hot spot.
    char words[100];
    const double *x = copy_of(p->size, p->x);
    roll.failing_call = roll.calls + 1;
    const solver_error error = problem_try(p, PLUCKED_STEP);
    snprintf(words, sizeof words,
             "term %d: its callback returned 7 for the batch that starts with element %d", id,
             roll.failed_element);
    expect_error(p, error, SOLVER_CALLBACK_FAILED, words);
    expect(identical(p->size, p->x, x));
    take_step(p, PLUCKED_STEP);
}

int run_hot_spot_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(hot_spot_gives_newtons_answer),
        TEST(hot_spot_saves_iterations),
        TEST(hot_spot_ignores_the_number_of_threads),
        TEST(hot_spot_follows_edits),
        TEST(hot_spot_names_elements_as_the_host_does),
    };
    return cmocka_run_group_tests_name("hot spots", tests, NULL, NULL);
}
