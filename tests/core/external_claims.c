#include "core/external_claims.h"

#include "core/reference.h"
#include "gradient/reversing.h"

static const double STEP = 0.02;
static external_fixture given;
static size_t at_opening;

static void open_outside(problem *p, solver_options o) {
    problem_open(p, o);
    given.install(p, 1);
    at_opening = given.factorizations();
}

static double factored_outside(void) { return (double)(given.factorizations() - at_opening); }

problem *problem_three_blocks(void) {
    problem *p = problem_grid(3, (int[]){14, 2, 1}, (double[]){1.4, 0.2, 0.1});
    int kept = 0;
    for (int e = 0; e < p->element_count; e++) {
        double middle = 0;
        for (int k = 0; k < 4; k++) {
            middle += p->rest[3 * p->elements[4 * e + k]] / 4;
        }
        memmove(p->elements + 4 * kept, p->elements + 4 * e, sizeof(int[4]));
        kept += (int)(10 * middle) % 6 != 5;
    }
    p->element_count = kept;
    p->gravity[2] = -9.81;
    problem_pin_side(p, 1, 0, ALL_AXES);
    problem_fill(p, 1, (condense_fem_material[]){rubber(1e5)}, NULL);
    return p;
}

problem *problem_beam_over_floor(void) {
    problem *p = problem_beam(3, rubber(1e6));
    const condense_fem_obstacle floor = {sizeof floor, .point = {0, 0, -0.003}, .normal = {0, 0, 1},
                                         .friction = 0.4};
    assert_int_equal(condense_fem_add_obstacle(p->fem, &floor), SOLVER_OK);
    problem_add_term(p, *condense_fem_term(p->fem, condense_fem_term_count(p->fem) - 1));
    return p;
}

static void steps_and_statics_reach_the_minimum(void) {
    for (int k = 0; k < 3 * 4; k++) {
        const int d = 1 + k / 4;
        describe("dimension %d, case %d", d, k % 4);
        problem *p = problem_beam(d, rubber(1e7));
        problem_pin_side(p, 0, 1, d > 1 ? SOLVER_AXIS_X : 0);
        open_outside(p, (solver_options){.method = k & 1 ? SOLVER_NEWTON : SOLVER_CC});
        expect_solves(p, k & 2 ? 0 : STEP);
        expect_at_least(factored_outside(), p->stats.factorizations);
        expect_at_least(p->stats.factorizations, 1);
    }
}

// It stays straight unless the factor says that the Hessian is indefinite.
static void a_column_buckles(void) {
    for (int method = SOLVER_CC; method <= SOLVER_NEWTON; method++) {
        problem *p = problem_beam(2, rubber(1e7));
        p->gravity[1] = 0;
        problem_pin_side(p, 0, 1, ALL_AXES);
        problem_shift_side(p, 0, 1, 0, -0.25);
        open_outside(p, (solver_options){.method = method});
        expect_solves(p, 0);
        expect_at_least(fabs(p->x[2 * 3 + 1]), 0.05);
    }
}

static void large_islands_go_outside_and_small_ones_stay(void) {
    problem *p = problem_three_blocks();
    open_outside(p, (solver_options){.threads = 3});
    given.install(p, 20);
    expect_solves(p, STEP);
    expect_equal(p->stats.islands, 3);
    expect_equal(p->stats.factorizations, 3);
    expect_equal(factored_outside(), 2);

    expect_ok(p, solver_set_external(p->solver, NULL));
    expect_solves(p, STEP);
    expect_equal(p->stats.factorizations, 3);
    expect_equal(factored_outside(), 2);
}

static void loops_over_coordinates_keep_their_own_factor(void) {
    problem *p = problem_beam(2, rubber(3e5));
    open_outside(p, (solver_options){.method = SOLVER_JGS2});
    expect_solves(p, STEP);
    expect_equal(factored_outside(), 0);
}

static void contact_gives_the_solvers_own_answer(void) {
    for (int method = SOLVER_CC; method <= SOLVER_NEWTON; method++) {
        problem *own = problem_beam_over_floor(), *p = problem_beam_over_floor();
        const solver_options o = {.method = method, .tolerance = 1e-7};
        problem_open(own, o);
        open_outside(p, o);
        for (int step = 0; step < 3; step++) {
            problem_solve(own, STEP);
            expect_equal(problem_solve(p, STEP), SOLVER_CONVERGED);
            expect_at_most(p->stats.iterations, own->stats.iterations + 2);
        }
        expect_at_least(p->stats.contacts, 3);
        expect_at_most(distance(p->size, p->x, own->x), 1e-4 * distance(p->size, p->x, p->rest));
    }
}

// The body is free, so its matrix is singular until it is shifted.
static void modes_are_the_solvers_own(void) {
    enum { MODES = 9 };
    double frequencies[2][MODES];
    problem *p = problem_cube(3, 2, rubber(1e6));
    open_outside(p, (solver_options){0});
    for (int k = 0; k < 2; k++) {
        solver_status status;
        const solver_modes modes = {sizeof modes, MODES, .frequencies = frequencies[k]};
        expect_ok(p, solver_find_modes(p->solver, p->x, &modes, &status));
        expect_equal(status, SOLVER_CONVERGED);
        expect_ok(p, solver_set_external(p->solver, NULL));
    }
    expect_at_least(factored_outside(), 1);
    expect_at_least(frequencies[0][6], 1);
    expect_at_most(distance(MODES, frequencies[0], frequencies[1]), 1e-6 * frequencies[0][6]);
}

static void gradients_through_contact_are_the_solvers_own(void) {
    const double *gradients[2];
    int size = 0;
    for (int outside = 0; outside < 2; outside++) {
        problem *p = problem_beam_over_floor();
        (outside ? open_outside : problem_open)(p, (solver_options){.tolerance = 1e-8});
        expect_ok(p, solver_record(p->solver, 1));
        problem_solve(p, STEP);
        problem_solve(p, STEP);
        expect_at_least(p->stats.contacts, 3);
        const solver_adjoint adjoint = problem_adjoint(p);
        expect_equal(problem_try_reverse(p, &adjoint), SOLVER_OK);
        expect_equal(problem_try_reverse(p, &adjoint), SOLVER_OK);
        gradients[outside] = adjoint.forces;
        size = p->size;
    }
    expect_at_least(factored_outside(), 1);
    expect_at_most(distance(size, gradients[0], gradients[1]),
                   1e-4 * distance(size, gradients[0], NULL));
}

int run_external_claims(external_fixture fixture) {
    const struct CMUnitTest tests[] = {
        TEST(steps_and_statics_reach_the_minimum),
        TEST(a_column_buckles),
        TEST(large_islands_go_outside_and_small_ones_stay),
        TEST(loops_over_coordinates_keep_their_own_factor),
        TEST(contact_gives_the_solvers_own_answer),
        TEST(modes_are_the_solvers_own),
        TEST(gradients_through_contact_are_the_solvers_own),
    };
    given = fixture;
    return cmocka_run_group_tests_name("any external factor", tests, NULL, NULL);
}
