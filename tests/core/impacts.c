// BDF2 and Newmark gain no energy at an impact, and are of second order where there is none.
#include "core/reference.h"
#include "core/suites.h"
#include "core/terms.h"

static solver_options scheme(int k) {
    return (solver_options){.integrator = k % 2 ? SOLVER_NEWMARK : SOLVER_BDF2};
}

static problem *point_mass(void) {
    problem *p = problem_empty(1, 1);
    p->masses[0] = 1000;
    return p;
}

// Newmark cannot tell such a floor from a spring, so its energy may waver by a hundredth.
static void no_bounce_off_a_hosts_floor_gains_energy(void) {
    for (int k = 0; k < 120; k++) {
        const double h = 0.01, drop = random_between(0.1, 1),
                     stiffness = pow(10, random_between(5, 13));
        describe("drop %g, stiffness %g", drop, stiffness);
        problem *p =
            k % 3 ? point_mass() : problem_cube(2, 2, rubber(pow(10, random_between(6, 11))));
        p->gravity[p->d - 1] = -9.81;
        problem_add_term(p, penalty_floor(p, -drop, stiffness));
        problem_open(p, scheme(k / 60));
        double least = reference_total_energy(p);
        for (int step = 0; step < 150; step++) {
            expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
            const double energy = reference_total_energy(p);
            expect_at_most(energy - least, (k < 60 ? 1e-4 : 1e-2) * 9810 * drop);
            least = fmin(least, energy);
        }
    }
}

static void steel_cube_bounces_no_higher_than_it_fell(void) {
    for (int k = 0; k < 24; k++) {
        const double drop = 0.5 + 0.003 * (k % 12); // every phase of the step
        describe("drop %g", drop);
        problem *p = problem_grid(3, (int[]){2, 2, 2}, (double[]){0.1, 0.1, 0.1});
        problem_fill(p, 1, (condense_fem_material[]){rubber(2e11)}, NULL);
        const condense_fem_obstacle floor = {
            .size = sizeof floor, .point = {0, 0, -drop}, .normal = {0, 0, 1}};
        expect_ok(p, condense_fem_add_obstacle(p->fem, &floor));
        problem_add_term(p, *condense_fem_term(p->fem, 1));
        p->gravity[2] = -9.81;
        problem_open(p, scheme(k / 12));
        for (int step = 0; step < 100; step++) {
            expect_equal(problem_solve(p, 0.01), SOLVER_CONVERGED);
            expect_at_most(p->x[3 * 13 + 2], 0.05);
        }
    }
}

typedef enum { FREE, FORCED, SHAKEN } drive;

// x'' = base - x + force. From rest, a base or a force of sin 2t gives x = (2 sin t - sin 2t) / 3.
static double error_at_time_six(solver_options o, drive how, int steps) {
    problem *p = problem_empty(1, 2);
    const double h = 6.0 / steps;
    p->masses[0] = 1;
    p->pins[1] = ALL_AXES;
    problem_add_term(p, ties(p, 2, 1, (int[]){0, 1}, 1));
    o.tolerance = 1e-10;
    problem_open(p, o);
    p->v[0] = how == FREE;
    for (int step = 1; step <= steps; step++) {
        p->forces[0] = how == FORCED ? sin(2 * h * step) : 0;
        p->targets[1] = how == SHAKEN ? sin(2 * h * step) : 0;
        problem_send(p);
        expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
    }
    return fabs(p->x[0] - (how == FREE ? sin(6) : (2 * sin(6) - sin(12)) / 3));
}

static void smooth_motion_is_of_second_order(void) {
    for (int k = 0; k < 2 * (SHAKEN + 1); k++) {
        describe("drive %d, scheme %d", k / 2, k % 2);
        const double coarse = error_at_time_six(scheme(k), k / 2, 300),
                     fine = error_at_time_six(scheme(k), k / 2, 1200);
        expect_at_least(log(coarse / fine) / log(4), 1.85);
    }
}

int run_impact_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_bounce_off_a_hosts_floor_gains_energy),
        TEST(steel_cube_bounces_no_higher_than_it_fell),
        TEST(smooth_motion_is_of_second_order),
    };
    return cmocka_run_group_tests_name("impacts", tests, NULL, NULL);
}
