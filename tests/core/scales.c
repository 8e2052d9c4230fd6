// Units, masses and their ratios leave the answer alone.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

// The beam, where a metre is `metre` and a kilogram is `kilogram`.
static problem *beam_in_units(solver_options o, double metre, double kilogram) {
    problem *p = problem_bare_beam(3);
    condense_fem_material converted = rubber(beam_young(o) * kilogram / metre);
    converted.density *= kilogram / pow(metre, 3);
    for (int k = 0; k < p->size; k++) {
        p->rest[k] *= metre;
    }
    p->gravity[2] *= metre;
    problem_fill(p, 1, &converted, NULL);
    return p;
}

static int run_steps(problem *p, solver_options o, int steps) {
    int iterations = 0;
    problem_open(p, o);
    for (int step = 0; step < steps; step++) {
        expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
        iterations += p->stats.iterations;
    }
    return iterations;
}

static void change_of_units_changes_nothing(void) {
    const double units[][2] = {{1e3, 1e-3}, {1e2, 1e3}, {1e-6, 1e-12}};
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        problem *si = beam_in_units(o, 1, 1);
        const int iterations = run_steps(si, o, 1);
        // Over a hundred iterations and more, acceleration makes round-off grow into the count.
        const double slack = o.method <= SOLVER_NEWTON ? 1 : 0.15 * iterations;
        for (int u = 0; u < COUNT(units); u++) {
            describe("metre %g, kilogram %g", units[u][0], units[u][1]);
            problem *p = beam_in_units(o, units[u][0], units[u][1]);
            expect_between(run_steps(p, o, 1), iterations - slack, iterations + slack);
            for (int k = 0; k < p->size; k++) {
                p->x[k] /= units[u][0];
            }
            expect_at_most(distance(p->size, p->x, si->x), 1e-7);
        }
    }
}

static void scaling_every_mass_and_stiffness_changes_nothing(void) {
    const int exponents[] = {0, 10, -20, 60, -60};
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        const double *x = NULL;
        int iterations = 0;
        for (int k = 0; k < COUNT(exponents); k++) {
            describe("2^%d", exponents[k]);
            problem *p = beam_in_units(o, 1, ldexp(1, exponents[k]));
            problem_add_term(p, penalty_floor(p, -1e-3, ldexp(1e5, exponents[k])));
            random_seed(1);
            const int own = run_steps(p, o, 3);
            x = k ? x : p->x;
            iterations = k ? iterations : own;
            expect_equal(own, iterations);
            expect_at_most(distance(p->size, p->x, x), 1e-12);
        }
    }
}

// The pins' forces and gravity against the change of momentum, over the weight.
static double momentum_error(const problem *p) {
    double *reactions = numbers(p->size), imbalance = 0, weight = 0;
    expect_ok(p, solver_get_reactions(p->solver, reactions));
    for (int v = 0; v < p->n; v++) {
        weight += p->masses[v] * p->gravity[2];
        imbalance += reactions[3 * v + 2] - p->masses[v] * p->v[3 * v + 2] / p->h;
    }
    return fabs(imbalance / weight + 1);
}

static void heavy_end_is_balanced_or_flagged(void) {
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        problem *p = problem_bare_beam(3);
        const double ratio = pow(100, b % 3 + 1);
        condense_fem_material materials[] = {rubber(1e7), rubber(1e7 * ratio)};
        int *is_heavy = scratch(p->element_count, sizeof *is_heavy);
        describe("ratio %g", ratio);
        materials[1].density *= ratio;
        for (int k = 0; k < 4 * p->element_count; k++) {
            is_heavy[k / 4] |= p->rest[3 * p->elements[k]] > 0.95;
        }
        problem_fill(p, 2, materials, is_heavy);
        o.max_iterations = 1000;
        problem_open(p, o);
        problem_solve(p, 0.01);
        if (expect_solved_or_slow(p, o, false)) {
            expect_at_most(momentum_error(p), 1e-4);
        }
    }
}

static double centre_of_mass(const problem *p, const double *x, int axis) {
    double moment = 0, mass = 0;
    for (int v = 0; v < p->n; v++) {
        moment += p->masses[v] * x[3 * v + axis];
        mass += p->masses[v];
    }
    return moment / mass;
}

static void free_fall_is_straight_and_on_time(void) {
    solver_options o;
    for (int b = 0; backend(b / 2, &o); b++) {
        problem *p = problem_grid(3, (int[]){3, 2, 2}, (double[]){1, 0.7, 0.6});
        condense_fem_material damped = rubber(1e6);
        damped.damping = b % 2 ? 0.01 : 0;
        describe("damping %g", damped.damping);
        problem_scatter(p, p->rest, 0.04);
        problem_fill(p, 1, &damped, NULL);
        p->gravity[2] = -9.81;
        // The tolerance bounds the error in momentum, and the default allows 1e-5 of the drop.
        o.tolerance = 1e-9;
        run_steps(p, o, 100);
        for (int axis = 0; axis < 3; axis++) {
            const double moved = centre_of_mass(p, p->x, axis) - centre_of_mass(p, p->rest, axis);
            const double expected = p->gravity[axis] * 1e-4 * 100 * 101 / 2;
            expect_at_most(fabs(moved - expected), 1e-9 * p->diagonal);
        }
    }
}

static void host_floor_bears_the_weight_at_any_time_step(void) {
    solver_options o;
    for (int b = 0; backend(b / 3, &o); b++) {
        problem *p = problem_cube(3, 1, rubber(1e8));
        const double h = pow(0.1, b % 3 + 1), stiffness = 1e8;
        double depth = 0;
        describe("h %g", h);
        problem_add_term(p, penalty_floor(p, 0, stiffness));
        p->gravity[2] = -9.81;
        problem_open(p, o);
        for (int step = 0; step < 100; step++) {
            expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
        }
        for (int v = 0; v < 4; v++) {
            depth -= p->x[3 * v + 2];
        }
        expect_between(stiffness * depth / 9810, 0.99, 1.01);
    }
}

int run_scale_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(change_of_units_changes_nothing),
        TEST(scaling_every_mass_and_stiffness_changes_nothing),
        TEST(heavy_end_is_balanced_or_flagged),
        TEST(free_fall_is_straight_and_on_time),
        TEST(host_floor_bears_the_weight_at_any_time_step),
    };
    return cmocka_run_group_tests_name("scales", tests, NULL, NULL);
}
