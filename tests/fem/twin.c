#include "fem/twin.h"

#include <condense/mesh.h>
#include <stdlib.h>
#include <string.h>

static const double TIME_STEP = 0.01, FLOOR_DEPTH = 1e3;

solver_handle *twin_create_solver(const twin *t, solver_method method, const solver_host *host) {
    const solver_options options = {sizeof options, method, .threads = 1, .tolerance = 1e-9};
    solver_handle *solver = NULL;
    assert_false(solver_create(t->d, t->vertex_count, host, &solver) ||
                 solver_set_options(solver, &options) ||
                 solver_set_gravity(solver, (double[]){1, -9.81, 2}) ||
                 solver_set_pins(solver, 2, (int[]){0, 1}, NULL, NULL));
    return solver;
}

twin *twin_create(int dimension, int cells, uint64_t seed, const solver_host *solver_services) {
    condense_mesh *mesh =
        condense_mesh_grid(dimension, (int[]){cells, cells, 2}, (double[]){1, 0.9, 0.6});
    twin *t = test_calloc(1, sizeof *t);
    t->d = dimension;
    t->seed = seed;
    t->vertex_count = mesh->vertex_count;
    t->element_count = mesh->element_count;
    for (int k = 0; k < dimension * t->vertex_count; k++) {
        t->rest[k] = mesh->positions[k] + 0.1 / cells * probe_random(&t->seed);
        t->x[k] = t->rest[k] + 0.01 / cells * probe_random(&t->seed);
    }
    for (int e = 0; e < t->element_count; e++) {
        memcpy(t->corners[e], mesh->elements + e * mesh->corners, mesh->corners * sizeof(int));
    }
    t->materials[t->material_count++] = (condense_fem_material){
        sizeof *t->materials, seed % MODEL_COUNT, 1e6, 0.3, 1000, .damping = seed % 2 ? 0.01 : 0};
    t->solver = twin_create_solver(t, SOLVER_CC, solver_services);
    condense_mesh_free(mesh);
    return t;
}

void twin_destroy(twin *t) {
    solver_destroy(t->solver);
    condense_fem_destroy(t->fem);
    test_free(t);
}

solver_error twin_create_fem(const twin *t, const solver_host *host, condense_fem **fem) {
    return condense_fem_create_with_host(t->d, t->vertex_count, t->rest, host, fem);
}

solver_error twin_give_solid(const twin *t, condense_fem *fem) {
    int corners[4 * TWIN_ROOM], material_of[TWIN_ROOM];
    condense_fem_solid solid = {
        sizeof solid, 0, corners, t->materials, t->material_count, .material_of = material_of};
    for (int e = 0; e < t->element_count; e++) {
        if (t->material_of[e] >= 0) {
            memcpy(corners + solid.count * (t->d + 1), t->corners[e], (t->d + 1) * sizeof(int));
            material_of[solid.count++] = t->material_of[e];
        }
    }
    return condense_fem_add_solid(fem, &solid);
}

solver_error twin_give_link(const twin *t, int link, condense_fem *fem) {
    const condense_fem_bars bar = {sizeof bar, 1, t->links[link], 1e6, 0.01, 500};
    const condense_fem_springs spring = {sizeof spring, 1, t->links[link], (double[]){1e4}, NULL};
    return link % 2 ? condense_fem_add_springs(fem, &spring) : condense_fem_add_bars(fem, &bar);
}

// No step reaches it.
solver_error twin_give_floor(condense_fem *fem) {
    const condense_fem_obstacle floor = {sizeof floor, .point = {0, -FLOOR_DEPTH},
                                         .normal = {0, 1}};
    return condense_fem_add_obstacle(fem, &floor);
}

typedef struct {
    condense_fem *fem;
    solver_handle *solver;
} pair;

static pair make_fresh(const twin *t) {
    pair fresh = {.solver = twin_create_solver(t, SOLVER_NEWTON, NULL)};
    assert_false(twin_create_fem(t, NULL, &fresh.fem) || twin_give_solid(t, fresh.fem) ||
                 condense_fem_add_masses(fresh.fem, t->own_masses));
    for (int k = 0; k < t->link_count; k++) {
        assert_false(twin_give_link(t, k, fresh.fem));
    }
    for (int k = 0; k < t->floor_count; k++) {
        assert_false(twin_give_floor(fresh.fem));
    }
    assert_false(condense_fem_install(fresh.fem, fresh.solver));
    return fresh;
}

static void release(pair fresh) {
    solver_destroy(fresh.solver);
    condense_fem_destroy(fresh.fem);
}

static void assert_alike(int count, const double *values, const double *expected, double share) {
    double largest = 0;
    for (int k = 0; k < count; k++) {
        largest = fmax(largest, fabs(expected[k]));
    }
    for (int k = 0; k < count; k++) {
        assert_near(values[k], expected[k], share * largest);
    }
}

typedef struct {
    double energy, gradient[3 * TWIN_ROOM], product[3 * TWIN_ROOM];
    double stresses[TWIN_ROOM], ratios[TWIN_ROOM];
} reading;

static void take_reading(const twin *t, pair from, reading *r) {
    double vector[3 * TWIN_ROOM];
    for (int k = 0; k < 3 * TWIN_ROOM; k++) {
        vector[k] = k * k % 17 - 8;
    }
    if (solver_evaluate(from.solver, TIME_STEP, t->rest, t->x, &r->energy, r->gradient) ||
        solver_multiply_hessian(from.solver, TIME_STEP, t->x, vector, r->product)) {
        fail_msg("%s", solver_message(from.solver));
    }
    assert_false(condense_fem_measure(from.fem, t->x, r->stresses, r->ratios));
}

void twin_compare(twin *t) {
    static reading live, expected;
    const pair fresh = make_fresh(t);
    take_reading(t, (pair){t->fem, t->solver}, &live);
    take_reading(t, fresh, &expected);
    for (int v = 0; v < t->vertex_count; v++) { // one by one, so that no mass is exactly none
        assert_alike(1, condense_fem_masses(t->fem) + v, condense_fem_masses(fresh.fem) + v, 1e-14);
    }
    assert_alike(1, &live.energy, &expected.energy, 1e-9);
    assert_alike(t->d * t->vertex_count, live.gradient, expected.gradient, 1e-11);
    assert_alike(t->d * t->vertex_count, live.product, expected.product, 1e-11);
    for (int e = 0, place = 0; e < t->element_count; e++) {
        const bool remains = t->material_of[e] >= 0;
        assert_near(live.stresses[e], remains ? expected.stresses[place] : 0, 1e-6);
        assert_near(live.ratios[e], remains ? expected.ratios[place] : 1, 1e-13);
        place += remains;
    }
    release(fresh);
}

// Starts a solve with every vertex on the first floor, which makes a contact for each.
static void read_floor(const twin *t, const condense_fem *fem, double *met) {
    static const unsigned char pins[TWIN_ROOM];
    static const int bodies[TWIN_ROOM];
    double x[3 * TWIN_ROOM] = {0};
    for (int v = 0; v < t->vertex_count; v++) {
        x[v * t->d + 1] = -FLOOR_DEPTH;
    }
    int index = 0;
    while (!condense_fem_term(fem, index)->update) {
        index++;
    }
    const solver_term *floor = condense_fem_term(fem, index);
    solver_update update = {.size = sizeof update,
                            .x = x,
                            .time_step = TIME_STEP,
                            .pins = pins,
                            .bodies = bodies,
                            .body_count = 1,
                            .start = x,
                            .dimension = t->d,
                            .vertex_count = t->vertex_count};
    assert_false(floor->update(floor->user, &update));
    assert_true(update.contact_count > 0);
    for (size_t k = 0; k < update.contact_count; k++) {
        met[update.contacts[k].vertices[0]] = 1;
    }
}

void twin_compare_floors(twin *t) {
    double live[TWIN_ROOM] = {0}, expected[TWIN_ROOM] = {0};
    const pair fresh = make_fresh(t);
    read_floor(t, t->fem, live);
    read_floor(t, fresh.fem, expected);
    assert_alike(t->vertex_count, live, expected, 1e-13);
    release(fresh);
}

solver_error twin_step(twin *t) {
    double x[3 * TWIN_ROOM], v[3 * TWIN_ROOM];
    memcpy(x, t->x, sizeof x);
    memcpy(v, t->v, sizeof v);
    solver_status status;
    const solver_error error = solver_step(t->solver, TIME_STEP, t->x, t->v, &status);
    if (error) {
        return error;
    }
    assert_int_equal(status, SOLVER_CONVERGED);
    const pair fresh = make_fresh(t);
    assert_false(solver_step(fresh.solver, TIME_STEP, x, v, &status));
    assert_int_equal(status, SOLVER_CONVERGED);
    assert_alike(t->d * t->vertex_count, t->v, v, 1e-5);
    release(fresh);
    return SOLVER_OK;
}
