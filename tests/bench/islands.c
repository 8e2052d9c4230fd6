// Many cubes that tumble onto a rough floor: copies of the outside scenes of one and of a hundred.
#include "bench.h"
#include "scene/simulation.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double COPY_SPACING = 5;

enum { TETS_A_CUBE = 6 };

typedef struct {
    const bench_plan *plan;
    const char *name;
    int copies_a_side;
} crowd;

static void *repeated(const void *items, size_t bytes, int copies) {
    char *all = bench_allocate(copies, bytes);
    for (int k = 0; k < copies; k++) {
        memcpy(all + k * bytes, items, bytes);
    }
    return all;
}

// It borrows from the original, and lasts until the process ends.
static scene_description *tile(const scene_description *original, int side) {
    const condense_mesh *one = original->mesh;
    const int copies = side * side, n = one->vertex_count, corners = 4 * one->element_count;
    scene_description *scene = repeated(original, sizeof *scene, 1);
    condense_mesh *mesh = scene->mesh = repeated(one, sizeof *mesh, 1);
    mesh->vertex_count *= copies;
    mesh->element_count *= copies;
    mesh->positions = repeated(one->positions, sizeof(double[3]) * n, copies);
    mesh->elements = repeated(one->elements, sizeof(int) * corners, copies);
    int *starts = bench_allocate(mesh->element_count + 1, sizeof *starts);
    for (int element = 0; element <= mesh->element_count; element++) {
        starts[element] = 4 * element;
    }
    mesh->cells = (condense_cells){repeated(one->cells.kinds, one->element_count, copies), starts,
                                   mesh->elements};
    scene->material_of = repeated(original->material_of, sizeof(int) * one->element_count, copies);
    scene->used = repeated(original->used, sizeof *scene->used * n, copies);
    for (int v = 0; v < mesh->vertex_count; v++) {
        const div_t place = div(v / n, side);
        mesh->positions[3 * v] += COPY_SPACING * place.quot;
        mesh->positions[3 * v + 1] += COPY_SPACING * place.rem;
    }
    for (int k = 0; k < copies * corners; k++) {
        mesh->elements[k] += k / corners * n;
    }
    return scene;
}

// The sum over the steps.
static solver_stats simulate(const scene_description *scene, int *converged) {
    scene_simulation simulation;
    scene_message message;
    solver_stats stats, total = {0};
    bool ok = !scene_start(&simulation, scene, &scene->options, &message) &&
              !scene_prepare(&simulation, &message);
    *converged = 0;
    for (int step = 0; ok && step < scene->steps; step++) {
        ok = !scene_advance(&simulation, &stats, &message);
        total.seconds += stats.seconds;
        total.evaluations += stats.evaluations;
        *converged += stats.status == SOLVER_CONVERGED;
    }
    if (!ok) {
        bench_die("%s", message.text);
    }
    scene_stop(&simulation);
    return total;
}

static void measure(void *data) {
    const crowd *c = data;
    scene_message message;
    const scene_description *original =
        scene_read(bench_format("%s/faults/%s.json", SHARED_DIR, c->name).text, &message);
    if (!original) {
        bench_die("%s", message.text);
    }
    const scene_description *scene = tile(original, c->copies_a_side);
    solver_stats best = {.seconds = INFINITY};
    int converged = 0;
    double spent = 0;
    for (int run = 0; run < c->plan->runs && spent < c->plan->budget; run++) {
        const solver_stats total = simulate(scene, &converged);
        best = total.seconds < best.seconds ? total : best;
        spent += total.seconds;
    }
    const int cubes = scene->mesh->element_count / TETS_A_CUBE;
    printf("| %d | %.3g | %.0f | %.2f | %d of %d |\n", cubes, 1e3 * best.seconds / scene->steps,
           best.evaluations / (double)cubes, 1e6 * best.seconds / best.evaluations, converged,
           scene->steps);
}

void suite_islands(const bench_plan *plan) {
    if (access(SHARED_DIR "/faults", R_OK) != 0) {
        fprintf(stderr, "The cubes are skipped: they need %s\n", SHARED_DIR);
        return;
    }
    puts("| Cubes | Step (ms) | Evaluations a cube | Time an evaluation (µs) | Converged |\n"
         "|--:|--:|--:|--:|--:|");
    crowd crowds[] = {{plan, "one_cube", 1},
                      {plan, "one_cube", 10},
                      {plan, "hundred_cubes", 1},
                      {plan, "hundred_cubes", 10}};
    for (size_t k = 0; k < sizeof crowds / sizeof *crowds; k++) {
        bench_isolate(measure, &crowds[k]);
    }
    puts("\nThe first two rows are of one cube and its copies, and the last two of a hundred that "
         "differ. Each is the best run.");
}
