// Many cubes that tumble onto a rough floor: copies of the outside scenes of one and of a hundred.
#include "bench.h"
#include "scene/simulation.h"
#include "suites.h"

#include <jansson.h>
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

// The scene with its mesh as a grid of bodies.
static const scene_description *read_copies(const crowd *c) {
    const bench_text path = bench_format("%s/faults/%s.json", SHARED_DIR, c->name);
    json_error_t error;
    json_t *keys = json_load_file(path.text, 0, &error), *bodies = json_array();
    if (!keys) {
        bench_die("%s: %s", path.text, error.text);
    }
    for (int copy = 0; copy < c->copies_a_side * c->copies_a_side; copy++) {
        const div_t place = div(copy, c->copies_a_side);
        json_array_append_new(bodies, json_pack("{sOs[fff]}", "mesh", json_object_get(keys, "mesh"),
                                                "translate", COPY_SPACING * place.quot,
                                                COPY_SPACING * place.rem, 0.0));
    }
    json_object_set_new(keys, "bodies", bodies);
    json_object_del(keys, "mesh");
    char *text = json_dumps(keys, 0);
    scene_message message;
    const scene_description *scene = scene_parse(text, strlen(text), path.text, &message);
    if (!scene) {
        bench_die("%s", message.text);
    }
    free(text);
    json_decref(keys);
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
    const scene_description *scene = read_copies(c);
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
