// The operation of examples/surgery. Runs repeat exactly, so a frame's time is its median over
// them.
#include "suites.h"
#include "surgery/operation.h"

#include <stdlib.h>
#include <sys/mman.h>

typedef operation_frame run[OPERATION_FRAMES];

static void operate(void *frames) {
    operation op;
    bool ok = operation_start(&op, OPERATION_CELLS, &OPERATION_OPTIONS);
    for (int k = 0; ok && k < OPERATION_FRAMES; k++) {
        ok = operation_advance(&op, (operation_frame *)frames + k);
    }
    if (!ok) {
        bench_die("frame %d: %s", op.frame, op.body.error);
    }
    organ_destroy(&op.body);
}

static int compare_times(const void *a, const void *b) {
    const double first = ((const operation_frame *)a)->seconds;
    const double second = ((const operation_frame *)b)->seconds;
    return (first > second) - (first < second);
}

static operation_frame median_frame(run *runs, int count, int frame) {
    operation_frame alike[BENCH_MAX_RUNS];
    for (int r = 0; r < count; r++) {
        alike[r] = runs[r][frame];
        if (alike[r].stats.iterations != alike[0].stats.iterations) {
            bench_die("the runs differ at frame %d", frame + 1);
        }
    }
    qsort(alike, count, sizeof *alike, compare_times);
    return alike[(count - 1) / 2];
}

static void save(const operation_frame *frames, const char *folder) {
    FILE *csv = bench_create(bench_format("%s/live.csv", folder).text);
    fputs("frame,phase,seconds,step_seconds,iterations,local_iterations,factorizations,"
          "basis_updates,rebuild_cause,status\n",
          csv);
    for (int k = 0; k < OPERATION_FRAMES; k++) {
        const solver_stats *s = &frames[k].stats;
        fprintf(csv, "%d,%s,%.6f,%.6f,%d,%d,%d,%d,%d,%s\n", k + 1,
                operation_phase_name(k / PHASE_FRAMES), frames[k].seconds, s->seconds,
                s->iterations, s->local_iterations, s->factorizations, s->basis_updates,
                s->rebuild_cause, solver_status_name(s->status));
    }
    bench_close(csv);
}

static void report(const char *name, const operation_frame *frames, int count) {
    const operation_summary sum = operation_summarize(frames, count);
    printf("| %s | %.2f | %.2f | %.1f | %.1f | %d | %d | %d of %d |\n", name,
           1e3 * sum.mean_seconds, 1e3 * sum.worst_seconds, sum.worst_seconds / sum.mean_seconds,
           (double)sum.iterations / count, sum.most_iterations, sum.factorizations, sum.converged,
           count);
}

void suite_live(const bench_plan *plan) {
    const size_t bytes = plan->runs * sizeof(run);
    run *runs = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (runs == MAP_FAILED) {
        bench_die("out of memory");
    }
    for (int r = 0; r < plan->runs; r++) {
        if (!bench_isolate(operate, runs[r])) {
            bench_die("the operation failed");
        }
    }
    static run frames;
    for (int k = 0; k < OPERATION_FRAMES; k++) {
        frames[k] = median_frame(runs, plan->runs, k);
    }
    munmap(runs, bytes);
    save(frames, plan->folder);
    puts("| Phase | Mean frame (ms) | Worst frame (ms) | Worst over mean | Iterations a frame | "
         "Most iterations | Factorisations | Converged |\n|---|--:|--:|--:|--:|--:|--:|--:|");
    for (int phase = 0; phase < OPERATION_PHASES; phase++) {
        report(operation_phase_name(phase), frames + phase * PHASE_FRAMES, PHASE_FRAMES);
    }
    report("all", frames, OPERATION_FRAMES);
    printf("\nA frame is the host's edits and the step, and its time the median of %d runs.\n",
           plan->runs);
}
