// A host on MPI ranks: a rubber post shortens under its own weight. Only main() and the call of
// condense_mpi_install differ from a host on one process. Run it as `mpirun -n 4 cluster`.
#include <condense/fem.h>
#include <condense/mesh.h>
#include <condense/mpi.h>
#include <stdbool.h>
#include <stdio.h>

static const double height = 0.5, gravity[] = {0, 0, -9.81};
static const condense_fem_material rubber = {.size = sizeof rubber, .young = 1e7, .density = 1000};

static bool settle(condense_mpi *ranks, condense_mesh *mesh, const condense_fem *fem) {
    const condense_mesh_set *ground =
        condense_mesh_find_set(mesh->vertex_sets, mesh->vertex_set_count, "zmin", 0);
    solver_handle *solver;
    solver_status status = SOLVER_UNFINISHED;
    const bool failed = solver_create(3, mesh->vertex_count, NULL, &solver) ||
                        condense_mpi_install(ranks, solver, NULL) ||
                        condense_fem_install(fem, solver) || solver_set_gravity(solver, gravity) ||
                        solver_set_pins(solver, ground->count, ground->members, NULL, NULL) ||
                        solver_equilibrate(solver, mesh->positions, &status);
    if (!failed) {
        printf("The top sinks by %.3f mm, and in theory by %.3f mm.\n",
               1e3 * (height - mesh->positions[3 * mesh->vertex_count - 1]),
               1e3 * rubber.density * -gravity[2] * height * height / (2 * rubber.young));
    }
    puts(failed ? solver_message(solver) : solver_status_name(status));
    solver_destroy(solver);
    return !failed && status == SOLVER_CONVERGED;
}

static bool simulate(condense_mpi *ranks) {
    condense_mesh *mesh = condense_mesh_grid(3, (int[]){7, 7, 24}, (double[]){0.15, 0.15, height});
    if (!mesh) {
        return false;
    }
    const condense_fem_solid post = {.size = sizeof post,
                                     .count = mesh->element_count,
                                     .elements = mesh->elements,
                                     .materials = &rubber};
    condense_fem *fem;
    const bool made = !condense_fem_create(3, mesh->vertex_count, mesh->positions, &fem) &&
                      !condense_fem_add_solid(fem, &post);
    if (!made) {
        puts(condense_fem_message(fem));
    }
    const bool ok = made && settle(ranks, mesh, fem);
    condense_fem_destroy(fem);
    condense_mesh_free(mesh);
    return ok;
}

int main(void) {
    int level;
    condense_mpi *ranks;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    bool ok = condense_mpi_create(MPI_COMM_WORLD, &ranks) == SOLVER_OK; // the others serve in here
    if (ranks) {
        ok = simulate(ranks);
    }
    condense_mpi_destroy(ranks);
    MPI_Finalize();
    return !ok;
}
