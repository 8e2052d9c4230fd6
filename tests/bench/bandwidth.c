// The bytes a second that the packed solve reads, against plain reading on the same threads.
#include "base/tasks.h"
#include "cases.h"
#include "core/inside.h"
#include "suites.h"

#include <stdlib.h>

enum { REPEATS = 41, CHUNKS = 16, LARGE_BUFFER = 1 << 30 };

typedef struct {
    context *ctx;
    factor *f;
    const vec4 *b;
    vec4 *x;
    char *buffer; // all ones
    int streams;
    atomic_int found;
} probe;

// The C library's scans use the widest loads that the processor has.
static void read_chunk(void *data, int chunk, int worker) {
    (void)worker;
    probe *p = data;
    const size_t half = LARGE_BUFFER / CHUNKS / 2;
    const char *first = p->buffer + 2 * half * chunk;
    p->found += p->streams == 1 ? memchr(first, 0, 2 * half) != NULL
                                : memcmp(first, first + half, half) != 0;
}

static void read_buffer(probe *p) { tasks_run(p->ctx, CHUNKS, read_chunk, p); }

static void solve(probe *p) {
    if (!factor_solve(p->f, p->b, p->x)) {
        bench_die("%s", p->ctx->message);
    }
}

// The second of two runs, so that it finds the caches as it leaves them.
static double seconds_of(void (*work)(probe *p), probe *p) {
    work(p);
    const double start = scene_clock();
    work(p);
    return scene_clock() - start;
}

static double reading_rate(probe *p) {
    double seconds = INFINITY;
    for (p->streams = 1; p->streams <= 2; p->streams++) {
        seconds = fmin(seconds, seconds_of(read_buffer, p));
    }
    return LARGE_BUFFER / seconds;
}

// Bytes a second.
typedef struct {
    double solving, reading;
} rates;

static double percent_of(const rates *r) { return 100 * r->solving / r->reading; }

static int by_percent(const void *a, const void *b) {
    return (percent_of(a) > percent_of(b)) - (percent_of(a) < percent_of(b));
}

typedef struct {
    const bench_case *c;
    FILE *csv;
} job;

static void measure(void *data) {
    const job *j = data;
    scene_simulation simulation;
    scene_message message;
    case_start(j->c, (solver_options){0}, &simulation);
    if (scene_prepare(&simulation, &message) || !inside_basis(simulation.solver)->facts.turns) {
        bench_die("%s has no packed factor", j->c->name);
    }
    const engine *e = inside_engine(simulation.solver);
    probe p = {.ctx = e->ctx,
               .f = inside_basis(simulation.solver)->factor,
               .b = e->now.g,
               .x = e->spare,
               .buffer = memset(bench_allocate(LARGE_BUFFER, 1), 1, LARGE_BUFFER)};
    const double bytes = factor_describe(p.f).solve_bytes;
    // A virtual machine's bandwidth changes as its cores move, so the two are measured by turns.
    rates pairs[REPEATS];
    for (rates *r = pairs; r < pairs + REPEATS; r++) {
        r->solving = bytes / seconds_of(solve, &p);
        r->reading = reading_rate(&p);
        fprintf(j->csv, "%s,%.0f,%g,%g\n", j->c->name, bytes, r->solving, r->reading);
    }
    qsort(pairs, REPEATS, sizeof *pairs, by_percent);
    const rates *median = &pairs[REPEATS / 2];
    printf("| %s | %.0f | %.2f | %.1f | %.1f | %.0f%% (%.0f to %.0f) |\n", j->c->name, bytes / 1e6,
           1e3 * bytes / median->solving, median->solving / 1e9, median->reading / 1e9,
           percent_of(median), percent_of(pairs + REPEATS / 4),
           percent_of(pairs + 3 * REPEATS / 4));
    free(p.buffer);
}

static void measure_apart(const bench_case *c, void *csv) {
    bench_isolate(measure, &(job){c, csv});
}

void suite_bandwidth(const bench_plan *plan) {
    FILE *csv = bench_create(bench_format("%s/bandwidth.csv", plan->folder).text);
    fputs("case,solve_bytes,solve_rate,reading_rate\n", csv);
    puts(
        "| Case | A solve reads (MB) | Solve (ms) | Solve (GB/s) | Reading 1 GiB (GB/s) | Share |\n"
        "|---|--:|--:|--:|--:|--:|");
    cases_visit(plan, measure_apart, csv);
    printf("\nEach row is the median of %d pairs of measurements, with their quartiles.\n",
           REPEATS);
    bench_close(csv);
}
