#include "organ.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const condense_fem_material MATERIALS[] = {[ORGAN_HEALTHY] = {.size = sizeof *MATERIALS,
                                                                     .young = 1e4,
                                                                     .poisson = 0.45,
                                                                     .density = 1060,
                                                                     .damping = 0.01},
                                                  [ORGAN_BURNT] = {.size = sizeof *MATERIALS,
                                                                   .young = 1e5,
                                                                   .poisson = 0.45,
                                                                   .density = 1060,
                                                                   .damping = 0.01}};
static const double BED = 0.6; // the share of the length that lies on it

int organ_vertex(const organ *o, int i, int j, int k) {
    return i + (o->cells[0] + 1) * (j + (o->cells[1] + 1) * k);
}

double organ_distance(const double *a, const double *b) {
    return sqrt(pow(a[0] - b[0], 2) + pow(a[1] - b[1], 2) + pow(a[2] - b[2], 2));
}

bool organ_check_solver(organ *o, solver_error error) {
    o->error = error ? solver_message(o->solver) : o->error;
    return !error;
}

bool organ_check_fem(organ *o, solver_error error) {
    o->error = error ? condense_fem_message(o->fem) : o->error;
    return !error;
}

// Rounds a point of the cube from 0 to 2, and tapers it along x.
static void shape(const double *in_cube, double *rest) {
    const double p[] = {in_cube[0] - 1, in_cube[1] - 1, in_cube[2] - 1};
    for (int i = 0; i < 3; i++) {
        rest[i] = p[i] * sqrt(1 - 0.25 * (pow(p[(i + 1) % 3], 2) + pow(p[(i + 2) % 3], 2)));
    }
    rest[2] = 0.028 * (rest[2] + 1) * (1 - 0.4 * rest[0]);
    rest[1] = 0.07 * rest[1] * (1 - 0.25 * rest[0]);
    rest[0] = 0.11 * rest[0];
}

static bool make_mesh(organ *o) {
    o->mesh = condense_mesh_grid(3, o->cells, (double[]){2, 2, 2});
    if (!o->mesh) {
        return false;
    }
    o->vertex_count = o->mesh->vertex_count;
    const size_t room = 2 * (size_t)o->vertex_count, elements = o->mesh->element_count;
    o->rest = calloc(4 * room, sizeof(double[3]));
    o->pins = calloc(room + 6 * elements, sizeof(int));
    if (!o->rest || !o->pins) {
        return false;
    }
    o->x = o->rest + 3 * room;
    o->v = o->x + 3 * room;
    o->targets = o->v + 3 * room;
    o->material_of = o->pins + room;
    o->chosen = o->material_of + elements;
    o->changes = o->chosen + elements;
    for (int v = 0; v < o->vertex_count; v++) {
        const double *in_cube = o->mesh->positions + 3 * v;
        shape(in_cube, o->rest + 3 * v);
        if (in_cube[2] == 0 && in_cube[0] < 2 * BED + 1e-9) {
            memcpy(o->targets + 3 * o->fixed_count, o->rest + 3 * v, sizeof(double[3]));
            o->pins[o->fixed_count++] = v;
        }
    }
    memcpy(o->x, o->rest, o->vertex_count * sizeof(double[3]));
    return true;
}

bool organ_create(organ *o, const int cells[3], const solver_options *options) {
    *o = (organ){.cells = {cells[0], cells[1], cells[2]}, .error = "out of memory"};
    if (!make_mesh(o)) {
        return false;
    }
    const condense_fem_solid solid = {.size = sizeof solid,
                                      .count = o->mesh->element_count,
                                      .elements = o->mesh->elements,
                                      .materials = MATERIALS,
                                      .material_count = 2};
    solver_status status;
    return organ_check_solver(o, solver_create(3, o->vertex_count, NULL, &o->solver)) &&
           organ_check_fem(o, condense_fem_create(3, o->vertex_count, o->rest, &o->fem) ||
                                  condense_fem_add_solid(o->fem, &solid) ||
                                  condense_fem_attach(o->fem, o->solver, NULL)) &&
           organ_check_solver(o,
                              solver_set_options(o->solver, options) ||
                                  solver_set_gravity(o->solver, (double[]){0, 0, -9.81}) ||
                                  solver_set_pins(o->solver, o->fixed_count, o->pins, NULL, NULL) ||
                                  solver_equilibrate(o->solver, o->x, &status));
}

void organ_destroy(organ *o) {
    solver_destroy(o->solver);
    condense_fem_destroy(o->fem);
    condense_mesh_free(o->mesh);
    free(o->rest);
    free(o->pins);
}
