// The whole command beside CalculiX, each as a process that reads its input and writes its results.
#include "cases.h"
#include "deck.h"
#include "suites.h"

#include <cblas.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { OURS, THEIRS, PROGRAMS };
static const char *const NAMES[PROGRAMS] = {"condense", "ccx"};

typedef struct {
    const bench_plan *plan;
    FILE *csv;
    const bench_case *c;
    int program;
} job;

static void start_program(void *data) {
    const job *j = data;
    const char *name = j->c->name;
    if (chdir(j->plan->folder) == 0 &&
        freopen(bench_format("%s.%s.log", name, NAMES[j->program]).text, "w", stdout)) {
        if (j->program == OURS) {
            execl(COMMAND, COMMAND, "run", bench_format("scenes/%s.json", name).text, "--out", name,
                  NULL);
        } else {
            unsetenv("OMP_MAX_ACTIVE_LEVELS");
            setenv("OMP_NUM_THREADS", bench_format("%d", openblas_get_num_procs()).text, 1);
            execlp("ccx", "ccx", name, NULL);
        }
    }
    bench_die("%s could not be started", NAMES[j->program]);
}

static double read_our_figure(const scene_description *scene, const char *path) {
    json_t *summary = json_load_file(path, 0, NULL);
    json_t *last = json_array_get(json_object_get(summary, "steps"), scene->steps - 1);
    double figure = NAN, x = NAN, y = NAN, z = NAN;
    if (deck_figure_of(scene) == DECK_FREQUENCY) {
        json_unpack(summary, "{s[F]}", "frequencies", &figure);
    } else if (deck_figure_of(scene) == DECK_PROBE) {
        json_unpack(last, "{s[[FFF]]}", "probes", &x, &y, &z);
        figure = hypot(hypot(x, y), z);
    } else {
        json_unpack(last, "{s[[FFF]]}", "reactions", &x, &y, &z);
        figure = fabs(z);
    }
    json_decref(summary);
    return figure;
}

// Returns the wall time. A run counts only if its answer is right.
static double run_program(job *j, int program, double *figure) {
    const bench_case *c = j->c;
    const bench_text result = bench_format(program == OURS ? "%s/%s/summary.json" : "%s/%s.dat",
                                           j->plan->folder, c->name);
    unlink(result.text);
    j->program = program;
    const double start = scene_clock();
    const bool ended = bench_isolate(start_program, j);
    const double seconds = scene_clock() - start;
    *figure = (program == OURS ? read_our_figure : deck_read_figure)(c->scene, result.text);
    if (!ended || !(*figure >= c->answer[0] && *figure <= c->answer[1])) {
        bench_die("%s: %s gave %g, and the right answer is from %g to %g; see its log in %s",
                  c->name, NAMES[program], *figure, c->answer[0], c->answer[1], j->plan->folder);
    }
    fprintf(j->csv, "%s,%s,%g,%.7g\n", c->name, NAMES[program], seconds, *figure);
    return seconds;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const bench_case *c, void *data) {
    static const char *const FIGURES[] = {"First frequency", "First probe's move",
                                          "First pin's force"};
    job *j = data;
    j->c = c;
    deck_write(c->scene, bench_format("%s/%s.inp", j->plan->folder, c->name).text);
    double times[PROGRAMS][BENCH_MAX_RUNS], figures[PROGRAMS] = {0}, medians[PROGRAMS];
    int runs[PROGRAMS] = {0};
    for (int run = 0; run < j->plan->runs; run++) {
        for (int program = 0; program < PROGRAMS; program++) {
            if (run == 0 || times[program][0] < j->plan->budget) {
                times[program][runs[program]++] = run_program(j, program, &figures[program]);
            }
        }
    }
    printf("| %s | %d | %s |", c->name, c->scene->mesh->vertex_count,
           FIGURES[deck_figure_of(c->scene)]);
    for (int program = 0; program < PROGRAMS; program++) {
        qsort(times[program], runs[program], sizeof(double), by_value);
        medians[program] = times[program][(runs[program] - 1) / 2];
        printf(" %.5g | %.3g (%.3g to %.3g) |", figures[program], medians[program],
               times[program][0], times[program][runs[program] - 1]);
    }
    printf(" %.1f |\n", medians[THEIRS] / medians[OURS]);
}

void suite_calculix(const bench_plan *plan) {
    job j = {plan, .csv = bench_create(bench_format("%s/calculix.csv", plan->folder).text)};
    fputs("case,program,wall_seconds,answer\n", j.csv);
    puts("| Case | Nodes | Answer | Condense's | Its time (s) | CalculiX's | Its time (s) | Ratio "
         "|\n"
         "|---|--:|---|--:|--:|--:|--:|--:|");
    cases_visit(plan, measure, &j);
    bench_close(j.csv);
}
