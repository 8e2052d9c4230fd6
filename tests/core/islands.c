// Bodies that do not interact are solved apart, and together while they do.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static const double STEP = 0.01;
enum { BEAM_VERTICES = 42 };

// Copies of the beam side by side, numbered from `first`. Each is stiffer than the one before.
static problem *beams(int first, int count) {
    const problem *one = problem_bare_beam(3);
    problem *p = problem_empty(3, count * one->n);
    condense_fem_material *materials = scratch(count, sizeof *materials);
    p->element_count = count * one->element_count;
    p->elements = scratch(4 * p->element_count, sizeof *p->elements);
    int *material_of = scratch(p->element_count, sizeof *material_of);
    for (int k = 0; k < 4 * p->element_count; k++) {
        const int copy = material_of[k / 4] = k / (4 * one->element_count);
        p->elements[k] = copy * one->n + one->elements[k % (4 * one->element_count)];
    }
    for (int v = 0; v < p->n; v++) {
        memcpy(p->rest + 3 * v, one->rest + 3 * (v % one->n), sizeof(double[3]));
        const int copy = first + v / one->n;
        p->rest[3 * v + 1] += 0.2 * copy;
        p->pins[v] = one->pins[v % one->n];
        materials[v / one->n] = rubber(2e5 * (1 + copy));
    }
    memcpy(p->gravity, one->gravity, sizeof p->gravity);
    problem_fill(p, count, materials, material_of);
    return p;
}

static int tip(int beam) { return beam * BEAM_VERTICES + BEAM_VERTICES - 1; }

static void each_body_moves_and_costs_as_it_does_alone(void) {
    solver_options o;
    for (int b = 0; backend(b / 2, &o); b++) {
        const double h = b % 2 && o.method <= SOLVER_NEWTON ? 0 : STEP;
        problem *all = beams(0, 5);
        int evaluations = 0, most_iterations = 0;
        o.threads = 3;
        problem_open(all, o);
        expect_equal(problem_solve(all, h), SOLVER_CONVERGED);
        expect_equal(all->stats.islands, 5);
        for (int k = 0; k < 5; k++) {
            problem *one = beams(k, 1);
            problem_open(one, o);
            problem_solve(one, h);
            expect_at_most(distance(one->size, one->x, all->x + k * one->size),
                           1e-4 * distance(one->size, one->x, one->rest));
            evaluations += one->stats.evaluations;
            most_iterations =
                one->stats.iterations > most_iterations ? one->stats.iterations : most_iterations;
        }
        expect_between(all->stats.evaluations, 0.85 * evaluations, 1.15 * evaluations);
        expect_between(all->stats.iterations, 0.85 * most_iterations, 1.15 * most_iterations);
    }
}

static void islands_ignore_the_number_of_threads(void) {
    problem *p = beams(0, 9);
    const double *first = NULL;
    for (int threads = 1; threads <= 4; threads++) {
        problem_open(p, (solver_options){.threads = threads});
        for (int step = 0; step < 10; step++) {
            expect_equal(problem_solve(p, STEP), SOLVER_CONVERGED);
        }
        first = first ? first : copy_of(p->size, p->x);
        expect(identical(p->size, p->x, first));
    }
}

static void force_tolerance_bounds_the_norm_over_all_islands(void) {
    problem *p = beams(0, 6);
    problem_open(p, (solver_options){.force_tolerance = 1e-3});
    for (int step = 0; step < 10; step++) {
        expect_equal(problem_solve(p, STEP), SOLVER_CONVERGED);
        expect_at_most(reference_residuals(p).norm, 1e-3);
        expect_between(p->stats.residual / reference_residuals(p).norm, 0.99, 1.01);
    }
}

// A rope between two vertices, which pulls once their heights differ by more than its parameter.
static int ropes(void *user, const solver_batch *batch) {
    (void)user;
    const double stiffness = 1e4;
    for (int e = 0; e < batch->count; e++) {
        const double gap = batch->x[6 * e + 2] - batch->x[6 * e + 5];
        const double stretch = fmax(0, fabs(gap) - batch->parameters[e]);
        batch->energy[e] = stiffness / 2 * stretch * stretch;
        batch->gradient[6 * e + 2] = copysign(stiffness * stretch, gap);
        batch->gradient[6 * e + 5] = -batch->gradient[6 * e + 2];
        if (batch->hessian && stretch > 0) {
            batch->hessian[36 * e + 14] = batch->hessian[36 * e + 35] = stiffness;
            batch->hessian[36 * e + 32] = -stiffness;
        }
    }
    return 0;
}

static solver_term rope_term(int count, const int *ends, const double *slack) {
    return (solver_term){.size = sizeof(solver_term),
                         .arity = 2,
                         .count = count,
                         .stencils = ends,
                         .evaluate = ropes,
                         .flags = SOLVER_TERM_THREAD_SAFE,
                         .parameter_count = 1,
                         .parameters = slack,
                         .update = watch_idly};
}

// The rope goes taut within a solve, which must then take the two as one.
static void islands_merge_when_a_pair_acts_and_part_after(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *p = beams(0, 3);
        const int ends[] = {tip(0), tip(2)};
        const int rope = problem_add_term(p, rope_term(1, ends, (double[]){0.002}));
        int merged_at = 0;
        problem_open(p, o);
        for (int step = 1; step <= 30 && !merged_at; step++) {
            expect_solves(p, STEP);
            merged_at = p->stats.islands == 2 ? step : 0;
        }
        expect_at_least(merged_at, 2);
        expect_solves(p, STEP);
        problem_replace_term(p, rope, rope_term(1, ends, (double[]){10}));
        for (int step = 0; step < 33; step++) {
            expect_equal(problem_solve(p, STEP), SOLVER_CONVERGED);
        }
        expect_equal(p->stats.islands, 3);
        expect_solved(p);
    }
}

typedef struct {
    int rounds, marks[2];
} nagger;

// It is never content, as a contact term is not with a body that has stopped short.
static int nag(void *user, solver_update *update) {
    nagger *n = user;
    if (update->phase == SOLVER_PHASE_CONVERGED) {
        n->rounds++;
        n->marks[0] = update->stopped[update->bodies[tip(0)]];
        n->marks[1] = update->stopped[update->bodies[tip(1)]];
        update->changed = 1;
    }
    return 0;
}

static void island_that_has_stopped_holds_no_other_back(void) {
    problem *p = beams(0, 2);
    nagger n = {0};
    solver_term watcher = rope_term(0, NULL, NULL);
    watcher.update = nag;
    watcher.user = &n;
    problem_add_term(p, watcher);
    p->gravity[2] = 0;
    p->forces[3 * tip(1) + 2] = 100;
    problem_open(p, (solver_options){.max_iterations = 2});
    expect_equal(problem_solve(p, 1), SOLVER_ITERATION_LIMIT);
    expect_equal(n.rounds, 1);
    expect(!n.marks[0] && n.marks[1]);
}

static void statics_merges_islands_too(void) {
    problem *p = beams(20, 3);
    problem_add_term(p, rope_term(1, (int[]){tip(0), tip(2)}, (double[]){0.001}));
    problem_open(p, (solver_options){.tolerance = 1e-7});
    expect_solves(p, 0);
    expect_equal(p->stats.islands, 2);
    expect_between(p->x[3 * tip(2) + 2] - p->x[3 * tip(0) + 2], 0.001, 0.002);
}

// A tie with no stiffness joins the two, and changes no motion.
static void merge_and_part(solver_integrator integrator) {
    const solver_options o = {.integrator = integrator, .tolerance = 1e-9};
    problem *p = beams(0, 2), *undisturbed = beams(0, 2);
    problem_open(p, o);
    problem_open(undisturbed, o);
    for (int step = 0; step < 15; step++) {
        if (step == 5) {
            problem_add_term(p, ties(p, 2, 1, (int[]){tip(0), tip(1)}, 0));
        } else if (step == 10) {
            problem_remove_term(p, 1);
        }
        problem_solve(p, STEP);
        problem_solve(undisturbed, STEP);
        expect_equal(p->stats.islands, step / 5 == 1 ? 1 : 2);
    }
    expect_at_most(distance(p->size, p->x, undisturbed->x), 1e-8);
}

static void history_is_kept_as_islands_merge_and_part(void) {
    merge_and_part(SOLVER_BDF2);
    merge_and_part(SOLVER_NEWMARK);
}

// Neither iterations nor factorisations, with an update callback or as a term that is replaced.
static void pairs_that_exert_no_force_cost_nothing(void) {
    enum { PAIRS = 100 };
    problem *p = problem_plucked(0);
    const double *plain = NULL;
    int counts[3] = {0};
    double *slack = numbers(PAIRS);
    for (int k = 0; k < PAIRS; k++) {
        slack[k] = 10;
    }
    for (int with_pairs = 0; with_pairs < 2; with_pairs++) {
        solver_term idle = rope_term(0, NULL, NULL);
        idle.update = NULL;
        const int index = with_pairs ? problem_add_term(p, idle) : -1;
        problem_open(p, (solver_options){0});
        for (int step = 0; step < 10; step++) {
            if (with_pairs) {
                idle.count = PAIRS;
                idle.stencils = random_permutation(p->n);
                idle.parameters = slack;
                problem_replace_term(p, index, idle);
            }
            problem_pluck(p, step);
            expect_equal(problem_solve(p, PLUCKED_STEP), SOLVER_CONVERGED);
            const int sign = with_pairs ? -1 : 1;
            counts[0] += sign * p->stats.iterations;
            counts[1] += sign * p->stats.factorizations;
            counts[2] += sign * p->stats.local_iterations;
        }
        plain = plain ? plain : copy_of(p->size, p->x);
    }
    for (int k = 0; k < 3; k++) {
        expect_equal(counts[k], 0);
    }
    expect_at_most(distance(p->size, p->x, plain), 1e-12);
}

static void error_in_one_island_leaves_all_as_they_were(void) {
    problem *p = beams(0, 4);
    problem_open(p, (solver_options){.threads = 2});
    expect_solves(p, STEP);
    const double *x = copy_of(p->size, p->x), *v = copy_of(p->size, p->v);
    memset(p->pins + 2 * BEAM_VERTICES, 0, BEAM_VERTICES);
    problem_send(p);
    expect_error(p, problem_try(p, 0), SOLVER_NOT_HELD, "vertex 84");
    expect(identical(p->size, p->x, x) && identical(p->size, p->v, v));
    expect_solves(p, STEP);
}

static void worst_status_is_reported(void) {
    problem *p = beams(0, 2);
    memset(p->pins, ALL_AXES, BEAM_VERTICES);
    problem_open(p, (solver_options){.max_iterations = 1, .tolerance = 1e-9});
    expect_equal(problem_solve(p, 1), SOLVER_ITERATION_LIMIT);
}

static void particles_and_many_tiny_bodies_share_an_island(void) {
    problem *p = problem_empty(2, 1000);
    int *pairs = scratch(p->n, sizeof *pairs);
    for (int v = 0; v < p->n; v++) {
        p->masses[pairs[v] = v] = 1;
        p->rest[2 * v] = v;
    }
    p->gravity[1] = -10;
    for (int tied = 0; tied <= 400; tied += 200) {
        problem_add_term(p, ties(p, 2, tied, pairs, 100));
        problem_open(p, (solver_options){0});
        expect_equal(problem_solve(p, 0.1), SOLVER_CONVERGED);
        expect_equal(p->stats.islands, tied == 200 ? 201 : 1);
        expect_between(p->x[2 * 777 + 1], -0.100001, -0.099999);
    }
}

// It comes to rest after v^2 / (2 mu g), less half a step's travel under backward Euler.
static void small_cube_slides_as_far_beside_a_steel_block(void) {
    const problem *cube = problem_cube(3, 1, rubber(1));
    problem *p = problem_empty(3, 16);
    int elements[48], material_of[12];
    for (int k = 0; k < 48; k++) {
        elements[k] = k / 24 * 8 + cube->elements[k % 24];
        material_of[k / 4] = k / 24;
        p->rest[k] = k < 24 ? 0.005 * cube->rest[k] : cube->rest[k - 24] + 2 * (k % 3 == 1);
    }
    p->elements = elements;
    p->element_count = 12;
    condense_fem_material materials[] = {rubber(1e6), rubber(2e11)};
    materials[1].density = 7800;
    problem_fill(p, 2, materials, material_of);
    const condense_fem_obstacle floor = {
        .size = sizeof floor, .normal = {0, 0, 1}, .friction = 0.3};
    expect_ok(p, condense_fem_add_obstacle(p->fem, &floor));
    problem_add_term(p, *condense_fem_term(p->fem, 1));
    p->gravity[2] = -9.81;
    problem_open(p, (solver_options){0});
    for (int v = 0; v < 8; v++) {
        p->v[3 * v] = 1;
    }
    for (int step = 0; step < 50; step++) {
        expect_equal(problem_solve(p, STEP), SOLVER_CONVERGED);
    }
    expect_between(p->x[0] / (1 / (2 * 0.3 * 9.81) - STEP / 2), 0.98, 1.02);
}

int run_island_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_body_moves_and_costs_as_it_does_alone),
        TEST(islands_ignore_the_number_of_threads),
        TEST(force_tolerance_bounds_the_norm_over_all_islands),
        TEST(islands_merge_when_a_pair_acts_and_part_after),
        TEST(island_that_has_stopped_holds_no_other_back),
        TEST(statics_merges_islands_too),
        TEST(history_is_kept_as_islands_merge_and_part),
        TEST(pairs_that_exert_no_force_cost_nothing),
        TEST(error_in_one_island_leaves_all_as_they_were),
        TEST(worst_status_is_reported),
        TEST(particles_and_many_tiny_bodies_share_an_island),
        TEST(small_cube_slides_as_far_beside_a_steel_block),
    };
    return cmocka_run_group_tests_name("islands", tests, NULL, NULL);
}
