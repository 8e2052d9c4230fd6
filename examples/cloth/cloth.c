// A square cloth falls over the rim of a round table. `cloth FILE.obj` saves its final shape.
#include <condense/fem.h>
#include <condense/mesh.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { CELLS = 16, VERTICES = (CELLS + 1) * (CELLS + 1), STEPS = 60 };

static const double time_step = 0.05, table_radius = 0.3, gravity[] = {0, 0, -9.81};
static const condense_fem_material cotton = {sizeof cotton, .young = 2e5, .poisson = 0.3,
                                             .density = 200};

// Lays the sheet out in space, and pins the part of it that lies on the table.
static bool spread(const condense_mesh *square, double x[][3], condense_fem **fem,
                   solver_handle *solver) {
    int pins[VERTICES], pin_count = 0;
    unsigned char held[VERTICES];
    for (int v = 0; v < VERTICES; v++) {
        x[v][0] = square->positions[2 * v] - 0.5;
        x[v][1] = square->positions[2 * v + 1] - 0.5;
        x[v][2] = 0;
        held[v] = hypot(x[v][0], x[v][1]) <= table_radius;
        if (held[v]) {
            pins[pin_count++] = v;
        }
    }
    const condense_fem_sheet sheet = {.size = sizeof sheet,
                                      .count = square->element_count,
                                      .triangles = square->elements,
                                      .materials = &cotton,
                                      .thickness = 0.001,
                                      .strain_limit = 0.05,
                                      .held = held};
    if (condense_fem_create(3, VERTICES, *x, fem) || condense_fem_add_sheet(*fem, &sheet)) {
        puts(condense_fem_message(*fem));
        return false;
    }
    return !condense_fem_install(*fem, solver) &&
           !solver_set_pins(solver, pin_count, pins, NULL, NULL) &&
           !solver_set_gravity(solver, gravity);
}

static bool drape(solver_handle *solver, double x[][3], solver_status *status) {
    double velocities[3 * VERTICES] = {0}, reactions[3 * VERTICES], carried = 0, drop = 0;
    for (int step = 0; step < STEPS && *status == SOLVER_CONVERGED; step++) {
        if (solver_step(solver, time_step, (double *)x, velocities, status)) {
            return false;
        }
    }
    if (solver_get_reactions(solver, reactions)) {
        return false;
    }
    for (int v = 0; v < VERTICES; v++) {
        carried += reactions[3 * v + 2];
        drop = fmax(drop, -x[v][2]);
    }
    printf("lowest corner: %.3f m below the table\nload on the table: %.3f N\n", drop, carried);
    return true;
}

static bool save(const char *path, const condense_mesh *sheet, double x[][3]) {
    FILE *file = fopen(path, "w");
    if (!file) {
        return false;
    }
    for (int v = 0; v < VERTICES; v++) {
        fprintf(file, "v %g %g %g\n", x[v][0], x[v][1], x[v][2]);
    }
    for (int t = 0; t < sheet->element_count; t++) {
        const int *corners = sheet->elements + 3 * t;
        fprintf(file, "f %d %d %d\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    condense_mesh *sheet = condense_mesh_grid(2, (int[]){CELLS, CELLS}, (double[]){1, 1});
    double x[VERTICES][3];
    condense_fem *fem = NULL;
    solver_handle *solver = NULL;
    solver_status status = SOLVER_CONVERGED;
    bool ok = sheet && !solver_create(3, VERTICES, NULL, &solver) &&
              spread(sheet, x, &fem, solver) && drape(solver, x, &status);
    puts(ok ? solver_status_name(status) : solver_message(solver));
    if (ok && argc > 1 && !save(argv[1], sheet, x)) {
        perror(argv[1]);
        ok = false;
    }
    solver_destroy(solver);
    condense_fem_destroy(fem);
    condense_mesh_free(sheet);
    return !ok || status != SOLVER_CONVERGED;
}
