// A stiff body that turns takes no more iterations than a soft one.
#include "core/reference.h"
#include "core/suites.h"

typedef enum { TUMBLES, SWINGS_FROM_A_CORNER, SWINGS_ON_A_HINGE, SPINS_ON_ROLLERS } motion;

static problem *block(int d, double young, motion how) {
    problem *p = problem_grid(d, (int[]){4, 3, 2}, (double[]){0.1, 0.08, 0.05});
    condense_fem_material steel = rubber(young);
    steel.density = 7800;
    problem_fill(p, 1, &steel, NULL);
    for (int v = 0; v < p->n; v++) {
        const bool on_axis = p->rest[d * v] == 0 && p->rest[d * v + 1] == 0;
        const bool held =
            how == SWINGS_ON_A_HINGE ? on_axis : how == SWINGS_FROM_A_CORNER && v == 0;
        p->pins[v] = held ? ALL_AXES : 0;
        p->pins[v] |=
            how == SPINS_ON_ROLLERS && d == 3 && p->rest[3 * v + 2] == 0 ? SOLVER_AXIS_Z : 0;
    }
    p->gravity[1] = -9.81;
    return p;
}

// About the origin's corner, and obliquely where the pins allow.
static void spin(problem *p, motion how, double rate) {
    const bool oblique = p->d == 3 && how <= SWINGS_FROM_A_CORNER;
    const double w[3] = {oblique ? 0.48 * rate : 0, oblique ? 0.36 * rate : 0,
                         oblique ? 0.8 * rate : rate};
    for (int v = 0; v < p->n; v++) {
        const double *x = p->rest + p->d * v, r[3] = {x[0], x[1], p->d == 3 ? x[2] : 0};
        for (int i = 0; i < p->d; i++) {
            p->v[p->d * v + i] = w[(i + 1) % 3] * r[(i + 2) % 3] - w[(i + 2) % 3] * r[(i + 1) % 3];
        }
    }
}

static void block_takes_few_iterations_however_stiff_and_fast(void) {
    const double moduli[] = {1e6, 1e8, 1e10, 2e11}, angles[] = {0, 0.3, 1.55}, h = 1.0 / 30;
    for (int k = 0; k < 2 * 2 * 4 * COUNT(moduli) * COUNT(angles); k++) {
        const solver_options o = {.method = k % 2 ? SOLVER_NEWTON : SOLVER_CC};
        const motion how = (motion)(k / 4 % 4);
        const double young = moduli[k / 16 % 4], angle = angles[k / 64];
        describe_backend(k % 2 ? "newton" : "cc");
        describe("%dD, motion %d, E %g, angle %g", 2 + k / 2 % 2, how, young, angle);
        problem *p = block(2 + k / 2 % 2, young, how);
        problem_open(p, o);
        spin(p, how, angle / h); // the first step turns it by the arctangent: up to a radian
        int most = 0;
        for (int step = 0; step < 20; step++) {
            expect_equal(problem_solve(p, h), SOLVER_CONVERGED);
            most = p->stats.iterations > most ? p->stats.iterations : most;
        }
        expect_at_most(most, 12);
        expect_at_most(reference_error(p), 1e-5);
        problem_close(p);
    }
}

static void stiff_tip_of_a_soft_arm_takes_few_iterations(void) {
    for (int k = 0; k < 8; k++) {
        const int d = 2 + k / 2 % 2;
        const double ratio = k < 4 ? 1e4 : 1e6;
        describe_backend(k % 2 ? "newton" : "cc");
        describe("%dD, ratio %g", d, ratio);
        problem *p = problem_grid(d, (int[]){12, 2, 2}, (double[]){1, 0.2, 0.2});
        int *material_of = scratch(p->element_count, sizeof *material_of), iterations = 0;
        for (int corner = 0; corner < (d + 1) * p->element_count; corner++) {
            material_of[corner / (d + 1)] |= p->rest[d * p->elements[corner]] > 0.51;
        }
        problem_fill(p, 2, (condense_fem_material[]){rubber(1e6), rubber(1e6 * ratio)},
                     material_of);
        problem_pin_side(p, 0, 0, ALL_AXES);
        p->gravity[1] = -9.81;
        problem_open(p, (solver_options){.method = k % 2 ? SOLVER_NEWTON : SOLVER_CC});
        for (int step = 0; step < 20; step++) {
            expect_equal(problem_solve(p, 0.02), SOLVER_CONVERGED);
            iterations += p->stats.iterations;
        }
        expect_at_most(iterations, 100);
        expect_at_most(reference_error(p), 1e-6);
    }
}

int run_turning_tests(void) {
    const struct CMUnitTest tests[] = {TEST(block_takes_few_iterations_however_stiff_and_fast),
                                       TEST(stiff_tip_of_a_soft_arm_takes_few_iterations)};
    return cmocka_run_group_tests_name("turning", tests, NULL, NULL);
}
