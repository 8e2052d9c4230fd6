// A strip is drawn over half of a rough cylinder, against a weight. Its two tensions then have the
// ratio exp(friction pi).
#include "shell/rig.h"

#include <condense/collision.h>
#include <stdlib.h>

enum { CELLS = 50 };
static const double RADIUS = 0.1, THICKNESS = 1e-3, TAIL = 0.08, WIDTH = 0.02;

// x is the length along the strip, which starts a little clear of the cylinder.
static void wrap(double point[3]) {
    const double radius = RADIUS + THICKNESS, along = point[0] - TAIL;
    const double angle = fmin(fmax(along / radius, 0), M_PI);
    point[0] = -radius * cos(angle);
    point[2] = radius * sin(angle) - fabs(along - radius * angle);
}

static double tension_ratio(double friction) {
    const double weight = 1, h = 0.02, speed = 0.02;
    rig r = rig_create((rig_plan){.cells = {CELLS, 1},
                                  .size = {2 * TAIL + M_PI * (RADIUS + THICKNESS), WIDTH},
                                  .shape = wrap,
                                  .material = {.young = 1e7, .density = 1000},
                                  .sheet = {.thickness = THICKNESS, .bending = 0.01}});
    const condense_collision_surface surface = {sizeof surface, r.triangle_count,
                                                .faces = r.triangles, .thickness = THICKNESS};
    const condense_collision_obstacle cylinder = {sizeof cylinder,
                                                  CONDENSE_COLLISION_CAPSULE,
                                                  {{0, -1, 0}, {0, 1, 0}},
                                                  .radius = RADIUS,
                                                  .friction = friction};
    condense_collision *collision;
    assert_false(condense_collision_create(3, r.count, r.rest, NULL, &collision) ||
                 condense_collision_add_surface(collision, &surface) ||
                 condense_collision_add_obstacle(collision, &cylinder) ||
                 condense_collision_install(collision, r.solver, NULL));
    const int drawn[2] = {rig_vertex(&r, CELLS, 0), rig_vertex(&r, CELLS, 1)};
    r.forces[3 * rig_vertex(&r, 0, 0) + 2] = r.forces[3 * rig_vertex(&r, 0, 1) + 2] = -weight / 2;
    assert_false(solver_set_forces(r.solver, r.forces));
    double pull = 0;
    for (int step = 1; step <= 60; step++) {
        const double *end = r.rest + 3 * drawn[0], z = end[2] - speed * h * step;
        solver_status status = SOLVER_UNFINISHED;
        if (solver_set_pins(r.solver, 2, drawn, NULL, (double[]){end[0], 0, z, end[0], WIDTH, z}) ||
            solver_step(r.solver, h, r.x, r.v, &status) ||
            solver_get_reactions(r.solver, r.forces)) {
            fail_msg("step %d: %s", step, solver_message(r.solver));
        }
        assert_int_equal(status, SOLVER_CONVERGED);
        pull -= step > 40 ? (r.forces[3 * drawn[0] + 2] + r.forces[3 * drawn[1] + 2]) / 20 : 0;
    }
    rig_destroy(&r);
    condense_collision_destroy(collision);
    return pull / weight;
}

static void tension_grows_round_the_cylinder(void **state) {
    (void)state;
    for (int k = 0; k < 3; k++) {
        const double friction = 0.25 * k, ratio = tension_ratio(friction);
        print_message("friction %g: %.4f for %.4f\n", friction, ratio, exp(friction * M_PI));
        assert_near(ratio / exp(friction * M_PI), 1, 0.03);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tension_grows_round_the_cylinder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
