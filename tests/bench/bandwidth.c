// The bytes a second that the packed solve reads, against plain reading on the same threads.
#include "api/handle.h"
#include "base/tasks.h"
#include "cases.h"
#include "suites.h"

#include <stdlib.h>

enum { REPEATS = 15, CHUNKS = 16, LARGE_BUFFER = 1 << 30 };

typedef struct {
    context *ctx;
    factor *f;
    const vec4 *b;
    vec4 *x;
    const char *buffer; // all ones
    size_t chunk_bytes;
    int streams;
    atomic_int found;
} probe;

// The C library's scans use the widest loads that the processor has.
static void read_chunk(void *data, int chunk, int worker) {
    (void)worker;
    probe *p = data;
    const size_t half = p->chunk_bytes / 2;
    const char *first = p->buffer + chunk * p->chunk_bytes;
    p->found += p->streams == 1 ? memchr(first, 0, 2 * half) != NULL
                                : memcmp(first, first + half, half) != 0;
}

static void read_buffer(probe *p) { tasks_run(p->ctx, CHUNKS, read_chunk, p); }

static void solve(probe *p) {
    if (!factor_solve(p->ctx, p->f, p->b, p->x)) {
        bench_die("%s", p->ctx->message);
    }
}

static double least_seconds(void (*work)(probe *p), probe *p) {
    double least = INFINITY;
    for (int k = 0; k < REPEATS; k++) {
        const double start = scene_clock();
        work(p);
        least = fmin(least, scene_clock() - start);
    }
    return least;
}

static double reading_rate(probe *p, size_t bytes) {
    char *buffer = memset(bench_allocate(bytes, 1), 1, bytes);
    double seconds = INFINITY;
    p->buffer = buffer;
    p->chunk_bytes = bytes / CHUNKS / 128 * 128;
    for (p->streams = 1; p->streams <= 2; p->streams++) {
        seconds = fmin(seconds, least_seconds(read_buffer, p));
    }
    free(buffer);
    return (double)(CHUNKS * p->chunk_bytes) / seconds;
}

typedef struct {
    const bench_case *c;
    FILE *csv;
} job;

static void measure(void *data) {
    const job *j = data;
    scene_simulation simulation;
    scene_message message;
    double seconds;
    case_start(j->c, (solver_options){0}, &simulation);
    engine *e = &simulation.solver->engine;
    if (scene_prepare(&simulation, &seconds, &message) || !e->basis.factor.is_packed) {
        bench_die("%s has no packed factor", j->c->name);
    }
    probe p = {.ctx = e->ctx, .f = &e->basis.factor, .b = e->now.g, .x = e->spare};
    seconds = least_seconds(solve, &p);
    // A solve passes twice over nearly all of the factor.
    const double bytes = packed_bytes(&p.f->narrow) / 2, rate = 2 * bytes / seconds;
    const double same = reading_rate(&p, (size_t)bytes), large = reading_rate(&p, LARGE_BUFFER);
    printf("| %s | %.1f | %.2f | %.1f | %.1f | %.1f | %.0f%% | %.0f%% |\n", j->c->name, bytes / 1e6,
           1e3 * seconds, rate / 1e9, same / 1e9, large / 1e9, 100 * rate / same,
           100 * rate / large);
    fprintf(j->csv, "%s,%.0f,%g,%g,%g,%g\n", j->c->name, bytes, seconds, rate, same, large);
}

static void measure_apart(const bench_case *c, void *csv) {
    bench_isolate(measure, &(job){c, csv});
}

void suite_bandwidth(const bench_plan *plan) {
    FILE *csv = bench_create(bench_format("%s/bandwidth.csv", plan->folder).text);
    fputs("case,factor_bytes,solve_seconds,solve_rate,same_size_rate,large_rate\n", csv);
    puts("| Case | Factor (MB) | Solve (ms) | Solve (GB/s) | Reading as much (GB/s) | "
         "Reading 1 GiB (GB/s) | Share of the first | Share of the second |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|");
    cases_visit(plan, measure_apart, csv);
    printf("\nEach time is the least of %d.\n", REPEATS);
    bench_close(csv);
}
