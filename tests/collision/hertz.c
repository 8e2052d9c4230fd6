// Curved bodies that are pressed together, against Hertz's closed form.
#include "collision/stage.h"

// The blocks are even as far as CORE from the origin, and coarse beyond.
static const double DEPTH = 1, CORE = 0.1;
enum { CELLS = 20, CORE_CELLS = 14 };

// A quarter of a block, whose lower face has the plan's parameter as its curvature.
static void dome(const block_plan *plan, double point[3]) {
    const double shell = fmax(point[0], fmax(point[1], point[2])),
                 even = (double)CORE_CELLS / CELLS;
    const double scale =
        shell <= even ? CORE / even : CORE * pow(DEPTH / CORE, (shell - even) / (1 - even)) / shell;
    for (int i = 0; i < 3; i++) {
        point[i] *= scale;
    }
    const double square = point[0] * point[0] + point[2] * point[2];
    point[1] += plan->parameter * (1 - point[1] / DEPTH) * 0.1 * tanh(square / 0.2);
}

static void flat_top(const block_plan *plan, double point[3]) {
    point[1] = 1 - point[1];
    dome(plan, point);
    point[1] = -point[1];
}

// The radius a of the contact whose middle sinks by `dent` more than the surface at CORE does. With
// R = 1, the middle sinks by a^2, and F = 4/3 E* a^3.
static double radius_for(double dent) {
    double a = sqrt(dent);
    for (int k = 0; k < 100; k++) {
        const double r = CORE, rim = (2 * a * a - r * r) * asin(a / r) + a * sqrt(r * r - a * a);
        a = sqrt(dent + rim / M_PI);
    }
    return a;
}

// Presses it on a block of the same stuff, or a rigid sphere on a block. Returns the force over
// Hertz's.
static double press(bool on_twin) {
    const double approach = 2.5e-3, young = 1e7;
    const block_plan upper = {.cells = {CELLS, CELLS, CELLS}, .shape = dome, .parameter = on_twin};
    stage s = stage_open(&(stage_plan){
        .block_count = 1 + on_twin,
        .blocks = {upper, {.cells = {CELLS, CELLS, CELLS}, .shape = flat_top}},
        .obstacle_count = !on_twin,
        .obstacles = {{.shape = CONDENSE_COLLISION_SPHERE, .points = {{0, -1}}, .radius = 1}}});
    int *pins = test_calloc(s.count, sizeof *pins);
    unsigned char *axes = test_calloc(s.count, 1);
    double *vector = test_calloc(3 * (size_t)s.count, sizeof *vector), force = 0;
    for (int v = 0; v < s.count; v++) {
        const double *p = s.rest + 3 * v;
        pins[v] = v;
        axes[v] = (p[0] == 0) * SOLVER_AXIS_X + (p[2] == 0) * SOLVER_AXIS_Z +
                  (fabs(p[1]) > DEPTH - 1e-6) * SOLVER_AXIS_Y;
        for (int i = 0; i < 3; i++) {
            vector[3 * v + i] = p[i] - (i == UP && p[1] > DEPTH - 1e-6) * approach;
        }
    }
    assert_false(solver_set_pins(s.solver, s.count, pins, axes, vector));
    stage_run(&s, 0, 1);
    assert_false(solver_get_reactions(s.solver, vector));
    for (int v = 0; v < s.first[1]; v++) {
        force -= 4 * vector[3 * v + UP];
    }
    // The blocks' far ends are not a half space's, so the dent is measured from the core's rim.
    double dent = 0;
    for (int v = 0; v < s.count; v++) {
        const double *p = s.rest + 3 * v;
        if (p[2] == 0 && fabs(p[1]) < 0.6 * p[0] * p[0] + 1e-12 &&
            (p[0] == 0 || fabs(p[0] - CORE) < 1e-9)) {
            dent += (p[0] == 0 ? 1 : -1) * (v < s.first[1] ? 1 : -1) * (s.x[3 * v + UP] - p[UP]);
        }
    }
    test_free(pins);
    test_free(axes);
    test_free(vector);
    stage_close(&s);
    const double modulus = young / (1 - 0.3 * 0.3) / (1 + on_twin);
    return force / (4.0 / 3 * modulus * pow(radius_for(dent), 3));
}

static void a_rigid_sphere_dents_a_block(void **state) {
    (void)state;
    assert_near(press(false), 1, 0.05);
}

static void a_dome_presses_on_a_block(void **state) {
    (void)state;
    assert_near(press(true), 1, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rigid_sphere_dents_a_block),
                                       cmocka_unit_test(a_dome_presses_on_a_block)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
