// How each back-end closes in on the answer of one step. cc takes the steps before it.
#include "cases.h"
#include "plot/plot.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_POINTS = 1 << 15, METHODS = 4 };
static const double TIGHT = 1e-3; // the share of the case's tolerance at which a curve ends

typedef struct {
    const bench_case *c;
    const double *answer;
    double own_seconds; // spent in the trace
    int count;
    double seconds[MAX_POINTS], errors[MAX_POINTS];
} curve;

static int trace(void *data, const solver_stats *stats, const double *x) {
    curve *line = data;
    const double start = scene_clock();
    double error = 0;
    for (size_t k = 0; k < case_coordinates(line->c); k++) {
        error = fmax(error, fabs(x[k] - line->answer[k]));
    }
    line->seconds[line->count] = stats->seconds - line->own_seconds;
    line->errors[line->count++] = error;
    line->own_seconds += scene_clock() - start;
    return line->count == MAX_POINTS;
}

// Takes the last step with `options`, and draws `line` if there is one.
static void run(const bench_case *c, solver_options options, curve *line, scene_simulation *s) {
    scene_message message = {"the options were refused"};
    solver_stats stats;
    solver_error error = SOLVER_OK;
    case_start(c, (solver_options){0}, s);
    while (!error && s->step < c->steps - 1) {
        error = scene_advance(s, &stats, &message);
    }
    options.size = sizeof options;
    error = error ? error : solver_set_options(s->solver, &options);
    if (!error && options.method != SOLVER_CC) {
        error = scene_prepare(s, &message);
    }
    error = error ? error : solver_set_trace(s->solver, line ? trace : NULL, line, 1);
    if (error || scene_advance(s, &stats, &message)) {
        bench_die("%s: %s", c->name, message.text);
    }
}

static void report(const char *name, const curve *line, FILE *csv) {
    for (int k = 0; k < line->count; k++) {
        fprintf(csv, "%s,%d,%g,%g\n", name, k, line->seconds[k], line->errors[k]);
    }
    const int last = line->count - 1;
    printf("| %s | `%s` | %d | %.1f | %.1e | %.1e |\n", line->c->name, name, last,
           1e3 * line->seconds[last], line->errors[0], line->errors[last]);
}

static void save_plot(const bench_case *c, const plot_series *series, int count, const char *path) {
    const bench_text title = bench_format("%s, step %d", c->name, c->steps);
    const plot_panel panel = {.title = title.text,
                              .x = {"Time (s)", .logarithmic = true},
                              .y = {"Largest error in position (m)", .logarithmic = true},
                              .series_count = count,
                              .series = series};
    if (!plot_save(&(plot_figure){.panel_count = 1, .panels = &panel}, path)) {
        bench_die("%s could not be written", path);
    }
}

typedef struct {
    const bench_plan *plan;
    const bench_case *c;
} job;

static void measure(void *data) {
    const bench_plan *plan = ((job *)data)->plan;
    const bench_case *c = ((job *)data)->c;
    scene_simulation reference, simulation;
    run(c,
        (solver_options){.method = SOLVER_NEWTON, .force_tolerance = TIGHT * TIGHT * c->tolerance},
        NULL, &reference);
    FILE *csv = bench_create(bench_format("%s/errors-%s.csv", plan->folder, c->name).text);
    fputs("method,iteration,seconds,error\n", csv);
    curve *lines = bench_allocate(METHODS, sizeof *lines);
    plot_series series[METHODS];
    int count = 0;
    for (solver_method method = SOLVER_CC; (int)method < METHODS; method++) {
        const char *name = SCENE_METHOD_NAMES[method];
        if (method != SOLVER_CC && !bench_listed(plan->peers, name)) {
            continue;
        }
        curve *line = &lines[count];
        line->c = c;
        line->answer = reference.x;
        run(c,
            (solver_options){.method = method,
                             .max_iterations = MAX_POINTS,
                             .force_tolerance = TIGHT * c->tolerance,
                             .max_seconds = plan->budget},
            line, &simulation);
        scene_stop(&simulation);
        report(name, line, csv);
        series[count++] = (plot_series){name, .markers = line->count < 100, .count = line->count,
                                        .x = line->seconds, .y = line->errors};
    }
    save_plot(c, series, count, bench_format("%s/errors-%s.svg", plan->folder, c->name).text);
    bench_close(csv);
    scene_stop(&reference);
    free(lines);
}

static void measure_apart(const bench_case *c, void *plan) {
    bench_isolate(measure, &(job){plan, c});
}

void suite_errors(const bench_plan *plan) {
    puts("| Case | Solver | Iterations | Time (ms) | First error (m) | Last error (m) |\n"
         "|---|---|--:|--:|--:|--:|");
    cases_visit(plan, measure_apart, (void *)plan);
    printf("\nEach stops at %g of the tolerance, or after %g s.\n", TIGHT, plan->budget);
}
