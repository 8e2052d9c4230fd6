// Obstacles and friction, through the solver.
#include "fem/body.h"

#include <string.h>

static const double STEP = 0.01;

// A cube of side 0.2 whose base is `height` above a floor.
static body_plan cube_plan(void **state, double young, double height, double friction) {
    return (body_plan){.cells = {3, 3, 3},
                       .lengths = {0.2, 0.2, 0.2},
                       .material = {.young = young, .poisson = 0.3, .density = 1000},
                       .obstacles = {{.point[UP] = -height, .normal[UP] = 2, .friction = friction}},
                       .obstacle_count = 1,
                       .gravity[UP] = -GRAVITY,
                       .options.method = body_method(state)};
}

static void run(body *b, int steps, double floor) {
    for (int step = 0; step < steps; step++) {
        body_step(b, STEP);
        assert_true(body_lowest(b) >= floor);
    }
}

static void fast_cubes_stay_above_the_floor_and_gain_no_energy(void **state) {
    for (int k = 0; k < 8; k++) {
        body_plan plan = cube_plan(state, k & 1 ? 1e9 : 1e5, 0.1, k & 2 ? 0.5 : 0);
        plan.dimension = k & 4 ? 2 : 3;
        plan.velocity[UP] = -50;
        body b = body_create(plan);
        const double initial = body_energy(&b, GRAVITY);
        for (int step = 0; step < 20; step++) {
            run(&b, 1, -0.1);
            assert_true(body_energy(&b, GRAVITY) <= initial);
        }
        body_destroy(&b);
    }
}

static void touching_cubes_come_to_rest_on_the_floor(void **state) {
    for (int exponent = 5; exponent <= 11; exponent += 3) {
        const double young = pow(10, exponent), sag = 1000 * GRAVITY * 0.2 * 0.2 / (2 * young);
        body b = body_create(cube_plan(state, young, 0, 0.5));
        const double initial = body_energy(&b, GRAVITY);
        for (int step = 0; step < 40; step++) {
            run(&b, 1, 0);
            assert_true(body_energy(&b, GRAVITY) <= initial);
        }
        assert_near(body_lowest(&b), 0, 0.1 * sag);
        assert_near(body_mean(&b, b.v, UP), 0, 0.1 * sag / STEP);
        body_destroy(&b);
    }
}

static void steel_lands_in_a_step_of_one_second(void **state) {
    body_plan plan = cube_plan(state, 2e11, 0.1, 0.5);
    plan.options.max_iterations = 200;
    body b = body_create(plan);
    for (int step = 0; step < 3; step++) {
        body_step(&b, 1);
        assert_near(body_lowest(&b), -0.1 + 0.5e-9, 0.5e-9);
    }
    body_destroy(&b);
}

static void starting_inside_is_an_error_that_names_the_vertex(void **state) {
    body b = body_create(cube_plan(state, 1e6, 0, 0));
    b.x[3 * 17 + UP] = -1e-6 * 0.35;
    solver_status status;
    assert_int_equal(solver_step(b.solver, STEP, b.x, b.v, &status), SOLVER_INFEASIBLE);
    assert_non_null(strstr(solver_message(b.solver), "vertex 17 starts inside obstacle 0"));
    assert_message_has(b.fem, "vertex 17 starts inside obstacle 0");
    b.x[3 * 17 + UP] = -1e-17; // round-off is touching
    run(&b, 3, 0);
    body_destroy(&b);
}

static body block_on_slope(void **state, double angle, double friction) {
    body_plan plan = cube_plan(state, 1e7, 0, friction);
    plan.cells[UP] = 1;
    plan.lengths[UP] = 0.05;
    plan.gravity[0] = GRAVITY * sin(angle) * 0.6;
    plan.gravity[2] = GRAVITY * sin(angle) * 0.8;
    plan.gravity[UP] = -GRAVITY * cos(angle);
    return body_create(plan);
}

static void block_does_not_creep_down_a_slope(void **state) {
    body b = block_on_slope(state, M_PI / 9, 0.5);
    run(&b, 100, 0);
    const double settled = body_mean(&b, b.x, 2);
    assert_near(settled, 0.1, 1e-5);
    run(&b, 900, 0);
    assert_near(body_mean(&b, b.x, 2), settled, 1e-9);
    body_destroy(&b);
}

static void block_slides_with_coulombs_acceleration(void **state) {
    const double angle = M_PI / 9, frictions[] = {0, 0.2, 0.35};
    for (int k = 0; k < 3; k++) {
        body b = block_on_slope(state, angle, frictions[k]);
        run(&b, 100, 0);
        const double speed = GRAVITY * (sin(angle) - frictions[k] * cos(angle)) * 100 * STEP;
        assert_near(body_mean(&b, b.v, 0), 0.6 * speed, 0.01 * 0.6 * speed);
        assert_near(body_mean(&b, b.v, 2), 0.8 * speed, 0.01 * 0.8 * speed);
        body_destroy(&b);
    }
}

static void thrown_block_stops_after_coulombs_distance(void **state) {
    body b = block_on_slope(state, 0, 0.4);
    for (int v = 0; v < b.count; v++) {
        b.v[3 * v] = 2;
    }
    run(&b, 80, 0);
    const double distance = 2 * 2 / (2 * 0.4 * GRAVITY) - 2 * STEP / 2; // as backward Euler sums it
    assert_near(body_mean(&b, b.x, 0) - 0.1, distance, 0.005 * distance);
    assert_near(body_mean(&b, b.v, 0), 0, 1e-6);
    body_destroy(&b);
}

static double sphere_gap(const body *b, const condense_fem_obstacle *sphere) {
    double nearest = INFINITY;
    for (int v = 0; v < b->count; v++) {
        double distance = 0;
        for (int i = 0; i < b->d && i < 3; i++) {
            distance = hypot(distance, b->x[v * b->d + i] - sphere->point[i]);
        }
        nearest = fmin(nearest, distance);
    }
    return nearest - sphere->radius;
}

static void fast_cubes_do_not_tunnel_through_a_sphere(void **state) {
    for (int k = 0; k < 8; k++) {
        body_plan plan = cube_plan(state, 1e11, 0, 0);
        plan.dimension = k & 1 ? 2 : 3;
        plan.obstacles[0] = (condense_fem_obstacle){.shape = CONDENSE_FEM_SPHERE,
                                                    .point = {0.1, -0.3, 0.1},
                                                    .radius = 0.15,
                                                    .friction = k & 2 ? 0.5 : 0};
        plan.velocity[UP] = k & 4 ? -200 : -40; // past the sphere, or to its centre, in one step
        body b = body_create(plan);
        for (int step = 0; step < 3; step++) {
            solver_status status;
            assert_int_equal(solver_step(b.solver, STEP, b.x, b.v, &status), SOLVER_OK);
            assert_int_equal(status, SOLVER_CONVERGED);
            assert_true(sphere_gap(&b, &plan.obstacles[0]) >= 0);
            assert_true(step > 0 || body_mean(&b, b.x, UP) > -0.15); // later it may slide off
        }
        body_destroy(&b);
    }
}

// A point that slides off a smooth sphere from the top leaves it at two thirds of the radius.
static void bead_leaves_a_sphere_where_theory_says(void **state) {
    double x[] = {0.01, sqrt(1 - 0.01 * 0.01)}, v[2] = {0};
    const condense_fem_obstacle sphere = {sizeof sphere, CONDENSE_FEM_SPHERE, .radius = 1};
    const solver_options options = {sizeof options, body_method(state), .threads = 1};
    condense_fem *fem = NULL;
    solver_handle *solver = NULL;
    assert_false(condense_fem_create(2, 1, x, &fem) ||
                 condense_fem_add_masses(fem, (double[]){3}) ||
                 condense_fem_add_obstacle(fem, &sphere) || solver_create(2, 1, NULL, &solver) ||
                 solver_set_options(solver, &options) || condense_fem_install(fem, solver) ||
                 solver_set_gravity(solver, (double[]){0, -GRAVITY}));
    while (x[1] > 0) {
        solver_status status;
        assert_int_equal(solver_step(solver, 1e-3, x, v, &status), SOLVER_OK);
        assert_int_equal(status, SOLVER_CONVERGED);
        assert_true(hypot(x[0], x[1]) >= 1);
    }
    assert_near(v[0], 2.0 / 3 * sqrt(2 * GRAVITY / 3), 0.01); // which it keeps from there on
    solver_destroy(solver);
    condense_fem_destroy(fem);
}

static void cube_rests_in_a_wedge(void **state) {
    body_plan plan = cube_plan(state, 1e6, 0, 0.3);
    plan.obstacles[0] =
        (condense_fem_obstacle){.point = {-0.02}, .normal = {4, 1}, .friction = 0.3};
    plan.obstacles[1] = (condense_fem_obstacle){.point = {0.22}, .normal = {-4, 1}};
    plan.obstacle_count = 2;
    for (int budget = 0; budget <= 1; budget++) {
        plan.options.max_iterations = budget;
        body b = body_create(plan);
        double deepest = 0;
        for (int step = 0; step < 100; step++) {
            solver_status status;
            assert_int_equal(solver_step(b.solver, STEP, b.x, b.v, &status), SOLVER_OK);
            deepest = fmin(deepest, body_lowest(&b));
            assert_true(budget || status == SOLVER_CONVERGED);
            for (int v = 0; v < b.count; v++) {
                assert_true(b.x[3 * v + UP] + 4 * (0.12 - fabs(b.x[3 * v] - 0.1)) >= 0);
            }
        }
        // On one iteration a step it enters the wedge, but does not come to rest.
        assert_true((budget ? deepest : body_lowest(&b)) < -0.08);
        assert_true(budget || fabs(body_mean(&b, b.v, UP)) < 1e-3);
        body_destroy(&b);
    }
}

static void steps_that_stop_on_a_budget_end_outside(void **state) {
    for (int budget = 1; budget <= 3; budget++) {
        body_plan plan = cube_plan(state, 1e6, 0.1, 0.5);
        plan.velocity[UP] = -20;
        plan.options.max_iterations = budget;
        body b = body_create(plan);
        int stopped = 0;
        for (int step = 0; step < 30; step++) {
            solver_status status;
            assert_int_equal(solver_step(b.solver, STEP, b.x, b.v, &status), SOLVER_OK);
            stopped += status == SOLVER_ITERATION_LIMIT;
            assert_true(body_lowest(&b) >= -0.1);
        }
        assert_true(stopped > 0);
        body_destroy(&b);
    }
}

// The share by which the floor's friction exceeds Coulomb's limit, summed over vertices. Its force
// is what the body's own inertia and elasticity leave unbalanced.
static double excess_friction(const body *b, const body *unobstructed, const double *predicted,
                              double friction) {
    double forces[3 * 64], excess = 0, load = 0;
    assert_false(solver_evaluate(unobstructed->solver, STEP, predicted, b->x, NULL, forces));
    for (const double *f = forces; f < forces + b->d * b->count; f += b->d) {
        excess += fmax(0, hypot(f[0], b->d == 3 ? f[2] : 0) - friction * f[UP]);
        load += f[UP];
    }
    return excess / (friction * load);
}

static void a_crash_obeys_coulombs_law(void **state) {
    int whole = 0;
    for (int k = 0; k < 8; k++) {
        const double friction = k & 1 ? 1.5 : 0.5, speed = k & 2 ? 30 : 5;
        body_plan plan = cube_plan(state, 1e6, 0.02, friction);
        plan.dimension = k & 4 ? 2 : 3;
        plan.velocity[0] = speed;
        plan.velocity[UP] = -speed;
        body b = body_create(plan);
        plan.obstacle_count = 0;
        body unobstructed = body_create(plan);
        double predicted[3 * 64];
        for (int i = 0; i < b.d * b.count; i++) {
            predicted[i] = b.x[i] + STEP * b.v[i];
        }
        solver_status status;
        assert_int_equal(solver_step(b.solver, STEP, b.x, b.v, &status), SOLVER_OK);
        assert_true(body_lowest(&b) >= -0.02);
        assert_int_equal(status, SOLVER_CONVERGED);
        solver_stats stats = {.size = sizeof stats};
        assert_int_equal(solver_get_stats(b.solver, &stats), SOLVER_OK);
        if (stats.parts == 1) {
            assert_near(excess_friction(&b, &unobstructed, predicted, friction), 0, 1e-3);
            whole++;
        }
        body_destroy(&b);
        body_destroy(&unobstructed);
    }
    assert_true(whole >= 4);
}

static void a_load_that_friction_cannot_hold_is_refused(void **state) {
    body_plan plan = cube_plan(state, 1e5, 0, 0.2);
    plan.gravity[0] = 0.5 * GRAVITY;
    body b = body_create(plan);
    solver_status status;
    assert_int_equal(solver_equilibrate(b.solver, b.x, &status), SOLVER_NOT_HELD);
    assert_memory_equal(b.x, b.rest, 3 * sizeof(double) * b.count);
    body_destroy(&b);
}

static void pins_win_over_obstacles(void **state) {
    body b = body_create(cube_plan(state, 1e6, 0, 0.5));
    body_pin(&b, "xmin", SOLVER_AXIS_X | SOLVER_AXIS_Y | SOLVER_AXIS_Z, UP, -0.01);
    for (int step = 0; step < 5; step++) {
        body_step(&b, STEP);
        for (int p = 0; p < b.pin_count; p++) {
            assert_memory_equal(b.x + 3 * b.pins[p], b.targets + 3 * p, 3 * sizeof(double));
        }
        for (int v = 0; v < b.count; v++) {
            assert_true(b.rest[3 * v] == 0 || b.x[3 * v + UP] >= 0);
        }
    }
    body_destroy(&b);
}

static void steel_pressed_on_a_smooth_floor_obeys_hookes_law(void **state) {
    const double young = 2e11, strain = 1e-5;
    body_plan plan = cube_plan(state, young, 0, 0);
    plan.gravity[UP] = 0;
    body b = body_create(plan);
    body_pin(&b, "xmin", SOLVER_AXIS_X, 0, 0);
    body_pin(&b, "zmin", SOLVER_AXIS_Z, 0, 0);
    body_pin(&b, "ymax", SOLVER_AXIS_Y, UP, -0.2 * strain);
    body_equilibrate(&b);
    double stresses[6 * 27];
    assert_int_equal(condense_fem_measure(b.fem, b.x, stresses, NULL), SOLVER_OK);
    for (int e = 0; e < b.mesh->element_count; e++) {
        assert_near(stresses[e] / (young * strain), 1, 1e-3);
    }
    assert_true(body_lowest(&b) >= 0);
    body_destroy(&b);
}

static void friction_alone_holds_a_body_in_statics(void **state) {
    body_plan plan = cube_plan(state, 1e8, 0, 0.5);
    plan.material.poisson = 0;
    body b = body_create(plan);
    body_equilibrate(&b);
    const double sag = 1000 * GRAVITY * 0.2 * 0.2 / (3 * 1e8); // of the centre of mass
    assert_near(0.1 - body_mean(&b, b.x, UP), sag, 0.05 * sag);
    assert_true(body_lowest(&b) >= 0);
    body_destroy(&b);
}

// A ball pressed into a smooth slab, by lifting the slab's base.
static void statics_ends_with_loaded_vertices_on_the_sphere(void **state) {
    body_plan plan = cube_plan(state, 1e6, 0, 0);
    plan.dimension = 2;
    plan.cells[0] = plan.cells[UP] = 20;
    plan.gravity[UP] = 0;
    plan.obstacles[0] =
        (condense_fem_obstacle){.shape = CONDENSE_FEM_SPHERE, .point = {0.1, 0.3}, .radius = 0.1};
    body b = body_create(plan);
    body_pin(&b, "ymin", SOLVER_AXIS_X | SOLVER_AXIS_Y, UP, 0.02);
    body_equilibrate(&b);
    assert_true(sphere_gap(&b, &plan.obstacles[0]) >= 0);
    for (int v = b.count - 14; v < b.count - 7; v++) { // the middle of the top
        assert_near(hypot(b.x[2 * v] - 0.1, b.x[2 * v + 1] - 0.3), 0.1, 1e-6);
    }
    body_destroy(&b);
}

static void resting_body_stays_still_with_short_steps(void **state) {
    body_plan plan = cube_plan(state, 1e6, 0, 0.5);
    plan.dimension = 2;
    plan.cells[UP] = 12;
    plan.material.damping = 0.01;
    body b = body_create(plan);
    for (int step = 0; step < 1500; step++) {
        body_step(&b, 5e-4);
    }
    for (int k = 0; k < 2 * b.count; k++) {
        assert_near(b.v[k], 0, 1e-6);
    }
    body_destroy(&b);
}

// The share of its load that a static beam puts on a rough ball, which may have a handle of its
// own.
static double share_on_ball(void **state, double density, bool apart) {
    const condense_fem_obstacle ball = {
        sizeof ball, CONDENSE_FEM_SPHERE, {40, -10.3, 3}, .radius = 10, .friction = 0.5};
    body b =
        body_create((body_plan){.cells = {10, 2, 2},
                                .lengths = {50, 8, 6},
                                .material = {.young = 2000, .poisson = 0.3, .density = density},
                                .obstacles = {ball},
                                .obstacle_count = !apart,
                                .gravity[UP] = -400 / (density * 50 * 8 * 6),
                                .options.method = body_method(state)});
    condense_fem *other = NULL;
    assert_false(apart && (condense_fem_create(3, b.count, b.rest, &other) ||
                           condense_fem_add_masses(other, b.masses) ||
                           condense_fem_add_obstacle(other, &ball) ||
                           solver_add_term(b.solver, condense_fem_term(other, 0), NULL)));
    body_pin(&b, "xmin", SOLVER_AXIS_X | SOLVER_AXIS_Y | SOLVER_AXIS_Z, 0, 0);
    body_equilibrate(&b);
    assert_near(sphere_gap(&b, &ball), 0.5e-4, 0.5e-4);
    double reactions[3 * 99], share = 1;
    assert_int_equal(solver_get_reactions(b.solver, reactions), SOLVER_OK);
    for (int v = 0; v < b.count; v++) {
        share -= reactions[3 * v + UP] / 400;
    }
    body_destroy(&b);
    condense_fem_destroy(other);
    return share;
}

static void statics_depends_on_neither_density_nor_handles(void **state) {
    const double share = share_on_ball(state, 1, false);
    assert_near(share, 0.52, 0.05); // as for a slender beam on a prop
    assert_near(share_on_ball(state, 1.07e-9, true), share, 1e-4);
    assert_near(share_on_ball(state, 1e6, true), share, 1e-4);
}

static void terms_that_the_obstacle_does_not_know_are_held_too(void **state) {
    body_plan plan = cube_plan(state, 1e5, 0, 0.3);
    body b = body_create(plan);
    condense_fem *other = NULL;
    plan.material = (condense_fem_material){sizeof plan.material, .young = 1e11};
    const condense_fem_solid solid = {sizeof solid, b.mesh->element_count, b.mesh->elements,
                                      .materials = &plan.material};
    assert_false(condense_fem_create(3, b.count, b.rest, &other) ||
                 condense_fem_add_solid(other, &solid) ||
                 solver_add_term(b.solver, condense_fem_term(other, 0), NULL));
    body_pin(&b, "ymax", SOLVER_AXIS_X | SOLVER_AXIS_Y | SOLVER_AXIS_Z, UP, -1e-4);
    run(&b, 3, 0);
    assert_near(body_lowest(&b), 0, 2e-5);
    body_destroy(&b);
    condense_fem_destroy(other);
}

static void loose_tolerances_still_keep_vertices_outside(void **state) {
    body_plan plan = cube_plan(state, 1e7, 0.01, 0.5);
    plan.options.force_tolerance = 5; // the weight is 78
    body b = body_create(plan);
    run(&b, 30, -0.01);
    assert_near(body_lowest(&b), -0.01, 2e-3);
    body_destroy(&b);
}

static body_plan tossed_cube(void **state, double metre, double kilogram) {
    body_plan plan = cube_plan(state, 1e6 * kilogram / metre, 0.02 * metre, 0.4);
    plan.material.density *= kilogram / (metre * metre * metre);
    plan.gravity[UP] *= metre;
    plan.velocity[0] = metre;
    for (int i = 0; i < 3; i++) {
        plan.lengths[i] *= metre;
    }
    return plan;
}

static void units_and_mass_scale_change_nothing(void **state) {
    const double units[][2] = {{1, 0x1p10}, {1, 0x1p-20}, {0x1p10, 0x1p-10}};
    for (int k = 0; k < 3; k++) {
        body plain = body_create(tossed_cube(state, 1, 1));
        body scaled = body_create(tossed_cube(state, units[k][0], units[k][1]));
        for (int step = 0; step < 20; step++) {
            assert_int_equal(body_step(&plain, STEP), body_step(&scaled, STEP));
        }
        assert_near(body_distance(&plain, &scaled, units[k][0]), 0, 1e-12);
        body_destroy(&plain);
        body_destroy(&scaled);
    }
}

static void the_number_of_threads_changes_no_bit(void **state) {
    body bodies[3];
    for (int k = 0; k < 3; k++) {
        body_plan plan = tossed_cube(state, 1, 1);
        plan.dimension = 2;
        plan.cells[0] = plan.cells[UP] = 48;
        plan.velocity[UP] = -1.5;
        plan.options.threads = 1 << k;
        bodies[k] = body_create(plan);
        run(&bodies[k], 3, -0.02);
        assert_memory_equal(bodies[k].x, bodies[0].x, 2 * sizeof(double) * bodies[0].count);
    }
    assert_near(body_lowest(&bodies[0]), -0.02, 2e-4);
    for (int k = 0; k < 3; k++) {
        body_destroy(&bodies[k]);
    }
}

static void saved_positions_and_velocities_resume_a_run(void **state) {
    body whole = body_create(tossed_cube(state, 1, 1));
    body resumed = body_create(tossed_cube(state, 1, 1));
    run(&resumed, 40, -0.02); // whose contact forces must be forgotten
    run(&whole, 10, -0.02);
    memcpy(resumed.x, whole.x, 3 * sizeof(double) * whole.count);
    memcpy(resumed.v, whole.v, 3 * sizeof(double) * whole.count);
    run(&whole, 30, -0.02);
    run(&resumed, 30, -0.02);
    assert_near(body_distance(&whole, &resumed, 1), 0, 1e-3 * 0.35);
    body_destroy(&whole);
    body_destroy(&resumed);
}

// The penalty floor of docs/contact.md.
static int penalty_floor(void *user, const solver_batch *batch) {
    const double stiffness = *(const double *)user;
    for (int e = 0; e < batch->count; e++) {
        const double depth = fmax(0, -batch->x[3 * e + 1]);
        batch->energy[e] = stiffness / 2 * depth * depth;
        batch->gradient[3 * e + 1] = -stiffness * depth;
        if (batch->hessian && depth > 0) {
            batch->hessian[9 * e + 4] = stiffness;
        }
    }
    return 0;
}

static void hosts_penalty_floor_carries_the_weight_at_any_time_step(void **state) {
    double stiffness = 1e6;
    for (int k = 1; k <= 3; k++) {
        body_plan plan = cube_plan(state, 1e8, 0, 0);
        plan.obstacle_count = 0;
        body b = body_create(plan);
        const condense_mesh_set *base = body_pin(&b, "ymin", SOLVER_AXIS_X | SOLVER_AXIS_Z, 0, 0);
        const solver_term floor = {sizeof floor,      1, base->count, base->members, penalty_floor,
                                   .user = &stiffness};
        assert_int_equal(solver_add_term(b.solver, &floor, NULL), SOLVER_OK);
        for (int step = 0; step < 50; step++) {
            body_step(&b, pow(10, -k));
        }
        double force = 0;
        for (int m = 0; m < base->count; m++) {
            force -= stiffness * b.x[3 * base->members[m] + UP];
        }
        assert_near(force / (body_mass(&b) * GRAVITY), 1, 1e-3);
        body_destroy(&b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_cubes_stay_above_the_floor_and_gain_no_energy),
        cmocka_unit_test(touching_cubes_come_to_rest_on_the_floor),
        cmocka_unit_test(steel_lands_in_a_step_of_one_second),
        cmocka_unit_test(starting_inside_is_an_error_that_names_the_vertex),
        cmocka_unit_test(block_does_not_creep_down_a_slope),
        cmocka_unit_test(block_slides_with_coulombs_acceleration),
        cmocka_unit_test(thrown_block_stops_after_coulombs_distance),
        cmocka_unit_test(fast_cubes_do_not_tunnel_through_a_sphere),
        cmocka_unit_test(bead_leaves_a_sphere_where_theory_says),
        cmocka_unit_test(cube_rests_in_a_wedge),
        cmocka_unit_test(steps_that_stop_on_a_budget_end_outside),
        cmocka_unit_test(a_crash_obeys_coulombs_law),
        cmocka_unit_test(a_load_that_friction_cannot_hold_is_refused),
        cmocka_unit_test(pins_win_over_obstacles),
        cmocka_unit_test(steel_pressed_on_a_smooth_floor_obeys_hookes_law),
        cmocka_unit_test(friction_alone_holds_a_body_in_statics),
        cmocka_unit_test(statics_ends_with_loaded_vertices_on_the_sphere),
        cmocka_unit_test(resting_body_stays_still_with_short_steps),
        cmocka_unit_test(statics_depends_on_neither_density_nor_handles),
        cmocka_unit_test(terms_that_the_obstacle_does_not_know_are_held_too),
        cmocka_unit_test(loose_tolerances_still_keep_vertices_outside),
        cmocka_unit_test(units_and_mass_scale_change_nothing),
        cmocka_unit_test(the_number_of_threads_changes_no_bit),
        cmocka_unit_test(saved_positions_and_velocities_resume_a_run),
        cmocka_unit_test(hosts_penalty_floor_carries_the_weight_at_any_time_step),
    };
    return body_run_tests(tests);
}
