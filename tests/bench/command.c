// The wall time of `condense run`, against the solver's time in its summary.
#include "cases.h"
#include "suites.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const bench_plan *plan;
    FILE *csv;
    const char *scene;
    int steps;
    bench_text folder;
} job;

typedef struct {
    double wall, setup, steps;
    double idle; // the wall time of a command that only starts and exits
} timing;

static void run_command(void *arguments) {
    if (freopen("/dev/null", "w", stdout)) {
        execv(COMMAND, arguments);
    }
    bench_die("%s could not be started", COMMAND);
}

static timing time_command(job *j) {
    for (int step = 0; step <= j->steps; step++) { // so that the run need not
        unlink(bench_format("%s/frame_%04d.vtu", j->folder.text, step).text);
    }
    const double idle_start = scene_clock();
    bench_isolate(run_command, (const char *[]){COMMAND, "--version", NULL});
    const double start = scene_clock();
    const bool converged =
        bench_isolate(run_command, (const char *[]){COMMAND, "run", j->scene, "--out",
                                                    j->folder.text, "--quiet", NULL});
    timing t = {.wall = scene_clock() - start, .idle = start - idle_start};
    json_t *summary = json_load_file(bench_format("%s/summary.json", j->folder.text).text, 0, NULL);
    if (!converged || !summary) {
        bench_die("condense run failed on %s", j->scene);
    }
    const json_t *steps = json_object_get(summary, "steps");
    t.setup = json_number_value(json_object_get(summary, "setup_seconds"));
    for (size_t k = 0; k < json_array_size(steps); k++) {
        t.steps += json_number_value(json_object_get(json_array_get(steps, k), "seconds"));
    }
    json_decref(summary);
    return t;
}

static double percent_added(const timing *t) {
    return 100 * ((t->wall - t->idle) / (t->setup + t->steps) - 1);
}

static int by_added(const void *a, const void *b) {
    return (percent_added(a) > percent_added(b)) - (percent_added(a) < percent_added(b));
}

static void measure(const bench_case *c, void *data) {
    job *j = data;
    const int runs = j->plan->runs;
    timing times[BENCH_MAX_RUNS];
    j->scene = c->path.text;
    j->steps = c->scene->steps;
    j->folder = bench_format("%s/frames", j->plan->folder);
    for (timing *t = times; t < times + runs; t++) {
        *t = time_command(j);
        fprintf(j->csv, "%s,%g,%g,%g,%g\n", c->name, t->wall, t->idle, t->setup, t->steps);
    }
    qsort(times, runs, sizeof *times, by_added);
    const timing *median = &times[(runs - 1) / 2];
    printf("| %s | %.0f | %.0f | %.0f | %.0f | %.0f%% (%.0f to %.0f) |\n", c->name,
           1e3 * median->wall, 1e3 * median->idle, 1e3 * median->setup, 1e3 * median->steps,
           percent_added(median), percent_added(times), percent_added(times + runs - 1));
}

void suite_command(const bench_plan *plan) {
    job j = {plan, .csv = bench_create(bench_format("%s/command.csv", plan->folder).text)};
    fputs("case,wall_seconds,idle_seconds,setup_seconds,step_seconds\n", j.csv);
    puts("| Case | Wall time (ms) | Starting and exiting (ms) | Solver's set-up (ms) | Solver's "
         "steps (ms) | The rest adds |\n"
         "|---|--:|--:|--:|--:|--:|");
    cases_visit(plan, measure, &j);
    bench_close(j.csv);
}
