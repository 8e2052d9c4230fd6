#include "fem/body.h"

#include <stdlib.h>
#include <string.h>

int body_use_cc(void **state) {
    static solver_method method = SOLVER_CC;
    *state = &method;
    return 0;
}

int body_use_newton(void **state) {
    static solver_method method = SOLVER_NEWTON;
    *state = &method;
    return 0;
}

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static void expect_ok(const body *b, solver_error error) {
    if (error) {
        fail_msg("%s (%s)", solver_message(b->solver), condense_fem_message(b->fem));
    }
}

body body_create(body_plan plan) {
    body b = {.d = plan.dimension ? plan.dimension : 3};
    b.mesh = condense_mesh_grid(b.d, plan.cells, plan.lengths);
    b.count = b.mesh->vertex_count;
    b.rest = b.mesh->positions;
    const size_t size = (size_t)b.count * b.d;
    b.x = zeros(size, sizeof *b.x);
    b.v = zeros(size, sizeof *b.v);
    b.targets = zeros(size, sizeof *b.targets);
    b.pins = zeros(b.count, sizeof *b.pins);
    b.axes = zeros(b.count, sizeof *b.axes);
    for (size_t k = 0; k < size; k++) {
        b.x[k] = b.rest[k];
        b.v[k] = plan.velocity[k % b.d];
    }

    plan.material.size = sizeof plan.material;
    const condense_fem_solid solid = {sizeof solid, b.mesh->element_count, b.mesh->elements,
                                      .materials = &plan.material};
    expect_ok(&b, condense_fem_create(b.d, b.count, b.rest, &b.fem));
    expect_ok(&b, condense_fem_add_solid(b.fem, &solid));
    for (int k = 0; k < plan.obstacle_count; k++) {
        plan.obstacles[k].size = sizeof plan.obstacles[k];
        expect_ok(&b, condense_fem_add_obstacle(b.fem, &plan.obstacles[k]));
    }
    b.masses = condense_fem_masses(b.fem);

    plan.options.size = sizeof plan.options;
    plan.options.threads = 1;
    expect_ok(&b, solver_create(b.d, b.count, NULL, &b.solver));
    expect_ok(&b, solver_set_options(b.solver, &plan.options));
    expect_ok(&b, solver_set_gravity(b.solver, plan.gravity));
    expect_ok(&b, plan.attached ? condense_fem_attach(b.fem, b.solver, NULL)
                                : condense_fem_install(b.fem, b.solver));
    return b;
}

void body_destroy(body *b) {
    solver_destroy(b->solver);
    condense_fem_destroy(b->fem);
    condense_mesh_free(b->mesh);
    free(b->x);
    free(b->v);
    free(b->targets);
    free(b->pins);
    free(b->axes);
}

const condense_mesh_set *body_pin(body *b, const char *side, unsigned char axes, int shift_axis,
                                  double shift) {
    const condense_mesh_set *set =
        condense_mesh_find_set(b->mesh->vertex_sets, b->mesh->vertex_set_count, side, 0);
    for (int k = 0; k < set->count; k++) {
        const int vertex = set->members[k];
        int p = 0;
        while (p < b->pin_count && b->pins[p] != vertex) {
            p++;
        }
        if (p == b->pin_count) {
            b->pins[b->pin_count++] = vertex;
            memcpy(b->targets + p * b->d, b->rest + vertex * b->d, b->d * sizeof(double));
        }
        b->axes[p] |= axes & ((1 << b->d) - 1);
        b->targets[p * b->d + shift_axis] += shift;
    }
    expect_ok(b, solver_set_pins(b->solver, b->pin_count, b->pins, b->axes, b->targets));
    return set;
}

static int converged_iterations(const body *b) {
    solver_stats stats = {.size = sizeof stats};
    expect_ok(b, solver_get_stats(b->solver, &stats));
    assert_string_equal(solver_status_name(stats.status), solver_status_name(SOLVER_CONVERGED));
    return stats.iterations;
}

int body_step(body *b, double h) {
    solver_status status;
    expect_ok(b, solver_step(b->solver, h, b->x, b->v, &status));
    return converged_iterations(b);
}

int body_equilibrate(body *b) {
    solver_status status;
    expect_ok(b, solver_equilibrate(b->solver, b->x, &status));
    return converged_iterations(b);
}

double body_mass(const body *b) {
    double mass = 0;
    for (int v = 0; v < b->count; v++) {
        mass += b->masses[v];
    }
    return mass;
}

double body_mean(const body *b, const double *vector, int axis) {
    double sum = 0;
    for (int v = 0; v < b->count; v++) {
        sum += b->masses[v] * vector[v * b->d + axis];
    }
    return sum / body_mass(b);
}

double body_lowest(const body *b) {
    double lowest = INFINITY;
    for (int v = 0; v < b->count; v++) {
        lowest = fmin(lowest, b->x[v * b->d + UP]);
    }
    return lowest;
}

double body_energy(const body *b, double gravity) {
    double energy = body_mass(b) * gravity * body_mean(b, b->x, UP);
    for (int k = 0; k < b->count * b->d; k++) {
        energy += b->masses[k / b->d] * b->v[k] * b->v[k] / 2;
    }
    probe solid = {condense_fem_term(b->fem, 0), .dimension = b->d};
    for (; solid.element < solid.term->count; solid.element++) {
        const int *corners = solid.term->stencils + solid.element * (b->d + 1);
        double x[12];
        for (int a = 0; a <= b->d; a++) {
            memcpy(x + a * b->d, b->x + corners[a] * b->d, b->d * sizeof *x);
        }
        energy += probe_evaluate(&solid, x).energy;
    }
    return energy;
}

double body_distance(const body *a, const body *b, double scale_of_b) {
    double worst = 0;
    for (int k = 0; k < a->count * a->d; k++) {
        const double difference = fabs(a->x[k] - b->x[k] / scale_of_b);
        worst = difference <= worst ? worst : difference; // keeps a NaN
    }
    return worst;
}
