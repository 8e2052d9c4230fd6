// An answer does not depend on where the origin is, and a body with nothing to do converges.
#include "core/reference.h"
#include "core/suites.h"

// A cube whose lowest corner is at `place` on every axis. A term that is not `relative` sees the
// host's own positions.
static problem *cube_at(double place, double size, double young, bool relative) {
    problem *p = problem_grid(3, (int[]){2, 2, 2}, (double[]){size, size, size});
    condense_fem_material made_of = rubber(young);
    made_of.density = 7800;
    for (int k = 0; k < p->size; k++) {
        p->rest[k] += place;
    }
    problem_fill(p, 1, &made_of, NULL);
    p->terms[0].flags &= relative ? ~0U : ~(unsigned)SOLVER_TERM_RELATIVE;
    return p;
}

enum { FAR_CORNER = 26 };

static void hinge(problem *p) { p->pins[18] = p->pins[21] = p->pins[24] = ALL_AXES; }

static void spin(problem *p, double rate) {
    const double *centre = p->rest + 3 * 13;
    for (int v = 0; v < p->n; v++) {
        p->v[3 * v] = -rate * (p->rest[3 * v + 1] - centre[1]);
        p->v[3 * v + 1] = rate * (p->rest[3 * v] - centre[0]);
    }
}

static void advance(problem *p, int steps) {
    for (int step = 0; step < steps; step++) {
        expect_equal(problem_solve(p, 1.0 / 60), SOLVER_CONVERGED);
    }
}

static double corner_move(const problem *p, int axis) {
    return p->x[3 * FAR_CORNER + axis] - p->rest[3 * FAR_CORNER + axis];
}

// Backward Euler turns a rigid body by atan(h w) in a step, and leaves it the speed of that chord.
static double rigid_turn(double rate, double h, int steps) {
    double across = rate * h, inward = 0, angle = 0;
    for (int step = 0; step < steps; step++) {
        const double turn = atan2(across, 1 + inward);
        across = sin(turn);
        inward = 1 - cos(turn);
        angle += turn;
    }
    return angle;
}

static void small_steel_cube_spins_on_far_from_the_origin(void) {
    solver_options o;
    for (int b = 0; b / 6 <= SOLVER_NEWTON && backend(b / 6, &o); b++) {
        const double place = (double[]){0, 1, 100}[b % 3];
        const bool relative = b / 3 % 2;
        describe("at %g, relative %d", place, relative);
        problem *p = cube_at(place, 1e-3, 2e11, relative);
        problem_open(p, o);
        spin(p, 6);
        advance(p, 10);
        const double angle = atan2(p->x[3 * 2 + 1] - p->x[1], p->x[3 * 2] - p->x[0]);
        expect_between(angle / rigid_turn(6, 1.0 / 60, 10), 0.995, 1.005);
    }
}

static void hinged_cube_swings_alike_anywhere_with_every_back_end(void) {
    solver_options o;
    for (int b = 0; backend(b, &o); b++) {
        const double young = o.method <= SOLVER_NEWTON ? 2e11 : o.method == SOLVER_CD ? 1e4 : 1e2;
        double at_origin[2] = {0};
        for (int k = 0; k < 3; k++) {
            describe("place %d", k);
            problem *p = cube_at((double[]){0, 100, -1e6}[k], 1e-3, young, true);
            hinge(p);
            p->gravity[2] = -0.1;
            problem_open(p, o);
            advance(p, 10);
            for (int axis = 0; axis < 2; axis++) {
                at_origin[axis] = k ? at_origin[axis] : corner_move(p, 2 * axis);
                expect_at_most(fabs(corner_move(p, 2 * axis) - at_origin[axis]), 1e-6);
            }
        }
        expect_at_most(at_origin[1], -5e-4);
    }
}

static void pins_reach_their_targets_exactly_from_far_away(void) {
    const double targets[] = {1e3 + 0.1, 1e-3 / 3};
    for (int k = 0; k < COUNT(targets); k++) {
        problem *p = cube_at(1e3, 1, 1e6, true);
        problem_pin_side(p, 2, 1e3, ALL_AXES);
        problem_shift_side(p, 2, 1e3, 0, targets[k] - 1e3);
        p->targets[0] = targets[k];
        problem_open(p, (solver_options){0});
        expect_solves(p, 0);
        expect(identical(3 * 9, p->x, p->targets));
    }
}

static void answer_that_the_hosts_doubles_cannot_hold_is_flagged(void) {
    solver_options o;
    for (int b = 0; backend(b / 4, &o); b++) {
        const bool far = b % 2;
        const double h = b / 2 % 2 ? 1e-6 : 0, place = far ? 1e6 : 1e-2;
        describe("h %g, far %d", h, far);
        problem *p = cube_at(place, 1e-3, 2e11, true); // it sags by 2e-13
        for (int v = 0; v < 9; v++) {
            p->pins[v] = ALL_AXES;
        }
        p->gravity[2] = -9.81;
        problem_open(p, o);
        expect_equal(problem_solve(p, h), far ? SOLVER_PRECISION_LIMIT : SOLVER_CONVERGED);
    }
}

// Each step moves it by a third of its position's last digit.
static void steps_finer_than_the_hosts_doubles_add_up(void) {
    problem *p = cube_at(0x1p20, 1, 1e6, true);
    const double last_digit = 0x1p-32;
    problem_open(p, (solver_options){0});
    for (int v = 0; v < p->n; v++) {
        p->v[3 * v] = last_digit / 3;
    }
    for (int step = 0; step < 3000; step++) {
        problem_solve(p, 1);
    }
    expect_equal(p->stats.status, SOLVER_CONVERGED);
    expect_between(corner_move(p, 0) / last_digit, 999, 1001);
}

static void body_that_rests_coasts_or_falls_converges_at_any_size(void) {
    solver_options o;
    for (int b = 0; backend(b / 72, &o); b++) {
        const double size = pow(1e3, b % 4 - 2), place = b / 4 % 3 * 333.3 * size;
        const int motion = b / 12 % 3;
        o.integrator = b % 5 % 2;
        describe("size %g, at %g, motion %d, relative %d", size, place, motion, b / 36 % 2);
        problem *p = cube_at(place, size, 2e11, b / 36 % 2);
        for (int v = 0; v < 9 && motion == 0 && b % 2; v++) {
            p->pins[v] = ALL_AXES;
        }
        p->gravity[2] = motion == 2 ? -9.81 : 0;
        problem_open(p, o);
        for (int k = 0; k < p->size && motion > 0; k++) {
            p->v[k] = (k % 3 + 1) * 0.7 * size;
        }
        advance(p, 60);
        expect_at_most(fabs(corner_move(p, 0) - (motion > 0) * 0.7 * size),
                       1e-6 * (size - p->gravity[2]));
        expect_between(p->v[2] - (motion > 0) * 2.1 * size - p->gravity[2], -1e-4, 1e-4);
    }
}

int run_far_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(small_steel_cube_spins_on_far_from_the_origin),
        TEST(hinged_cube_swings_alike_anywhere_with_every_back_end),
        TEST(pins_reach_their_targets_exactly_from_far_away),
        TEST(answer_that_the_hosts_doubles_cannot_hold_is_flagged),
        TEST(steps_finer_than_the_hosts_doubles_add_up),
        TEST(body_that_rests_coasts_or_falls_converges_at_any_size),
    };
    return cmocka_run_group_tests_name("far", tests, NULL, NULL);
}
