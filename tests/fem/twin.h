// A handle that is edited live, beside a plain description of the same body.
#ifndef TESTS_FEM_TWIN_H
#define TESTS_FEM_TWIN_H

#include "fem/probe.h"
#include <stdbool.h>

enum { TWIN_ROOM = 1024 };

typedef struct {
    int d;
    condense_fem *fem;
    solver_handle *solver;
    double x[3 * TWIN_ROOM], v[3 * TWIN_ROOM];
    uint64_t seed;

    int vertex_count, element_count, material_count, link_count, floor_count;
    double rest[3 * TWIN_ROOM], own_masses[TWIN_ROOM];
    int corners[TWIN_ROOM][4], material_of[TWIN_ROOM]; // -1 for one that has been removed
    condense_fem_material materials[TWIN_ROOM];
    int links[TWIN_ROOM][2]; // bars and springs in turn
} twin;

// Describes a box of one material, and makes its solver.
twin *twin_create(int dimension, int cells, uint64_t seed, const solver_host *solver_services);
void twin_destroy(twin *t);
solver_handle *twin_create_solver(const twin *t, solver_method method, const solver_host *host);

// A handle with the description's vertices and nothing else. After an error there may be none.
solver_error twin_create_fem(const twin *t, const solver_host *host, condense_fem **fem);
// Each gives a handle one piece of the description.
solver_error twin_give_solid(const twin *t, condense_fem *fem);
solver_error twin_give_link(const twin *t, int link, condense_fem *fem);
solver_error twin_give_floor(condense_fem *fem);

enum { TWIN_EDIT_KINDS = 12 };
// Makes a random edit of that kind. The description follows each call that succeeds.
solver_error twin_edit(twin *t, int kind);

// Fails unless masses, stresses, the energy and its derivatives are those of a fresh handle.
void twin_compare(twin *t);
// The same for the vertices that the first floor meets.
void twin_compare_floors(twin *t);
// Takes a step. Unless that is an error, it must end where Newton's does with a fresh handle.
solver_error twin_step(twin *t);

#endif
