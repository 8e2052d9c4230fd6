// A host of all three libraries, in the part of C that is also C++. A column shortens
// under its own weight by density * gravity * height^2 / (2 * young).
#include <condense/fem.h>
#include <condense/mesh.h>
#include <condense/solver.h>
#include <stdio.h>

// The solver has a private function of this name. Linking statically must not make the two clash.
int vector_copy(void);
int vector_copy(void) { return 0; }

int main(void) {
    const int cells[] = {2, 40};
    const double lengths[] = {0.05, 1}, gravity[] = {0, -10};
    condense_mesh *mesh = condense_mesh_grid(2, cells, lengths);
    const condense_mesh_set *base =
        condense_mesh_find_set(mesh->vertex_sets, mesh->vertex_set_count, "ymin", 0);
    // C++11 has no designated initialisers.
    static condense_fem_material material;
    material.size = sizeof material;
    material.model = CONDENSE_FEM_LINEAR;
    material.young = 1e7;
    material.density = 1000;
    static condense_fem_solid solid;
    solid.size = sizeof solid;
    solid.count = mesh->element_count;
    solid.elements = mesh->elements;
    solid.materials = &material;
    double *x = mesh->positions;
    condense_fem *fem = NULL;
    solver_handle *solver = NULL;
    solver_status status = SOLVER_UNFINISHED;
    const int failed = condense_fem_create(2, mesh->vertex_count, x, &fem) ||
                       condense_fem_add_solid(fem, &solid) ||
                       solver_create(2, mesh->vertex_count, NULL, &solver) ||
                       condense_fem_install(fem, solver) || solver_set_gravity(solver, gravity) ||
                       solver_set_pins(solver, base->count, base->members, NULL, NULL) ||
                       solver_equilibrate(solver, x, &status);
    const double share = (1 - x[2 * (mesh->vertex_count - 2) + 1]) / 5e-4;
    printf("Condense %s: %s, %.4f of the exact shortening\n", solver_version(),
           failed ? solver_message(solver) : solver_status_name(status), share);
    solver_destroy(solver);
    condense_fem_destroy(fem);
    condense_mesh_free(mesh);
    return failed || status != SOLVER_CONVERGED || !(share > 0.999 && share < 1.001);
}
