// What can be read off a simulation between its steps.
#include "scene/simulation.h"
#include "space/vector.h"

void scene_displacement(const scene_simulation *simulation, int vertex, double displacement[3]) {
    const condense_mesh *mesh = simulation->scene->mesh;
    double rest[3];
    scene_point(mesh, mesh->positions, vertex, rest);
    scene_point(mesh, simulation->x, vertex, displacement);
    vector_add(displacement, -1, rest, displacement);
}

double scene_largest_displacement(const scene_simulation *simulation) {
    double largest = 0;
    for (int vertex = 0; vertex < simulation->scene->mesh->vertex_count; vertex++) {
        double moved[3];
        scene_displacement(simulation, vertex, moved);
        largest = fmax(largest, vector_length(moved));
    }
    return largest;
}

double scene_kinetic_energy(const scene_simulation *simulation) {
    const condense_mesh *mesh = simulation->scene->mesh;
    const double *masses = condense_fem_masses(simulation->fem);
    double energy = 0;
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double velocity[3];
        scene_point(mesh, simulation->v, vertex, velocity);
        energy += masses[vertex] * vector_dot(velocity, velocity) / 2;
    }
    return energy;
}

double scene_elastic_energy(const scene_simulation *simulation) {
    double energy = NAN;
    condense_fem_energy(simulation->fem, simulation->x, &energy);
    return energy;
}
