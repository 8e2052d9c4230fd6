// What sixteen cores would allow. One thread runs every parallel loop and times each chunk, and the
// chunks are then dealt out on paper. The factor's loops share work as they go, so theirs is dealt
// out by its counted size. Nothing here knows of memory's bandwidth, or of the cost of waking.
#include "base/tasks.h"
#include "cases.h"
#include "core/inside.h"
#include "linalg/frontal.h"
#include "suites.h"

enum { CORES = 16, STEPS = 3 };

typedef struct {
    double free_at[CORES];
} schedule;

// Gives the work to the core that is free first, and returns when it ends.
static double deal(schedule *s, double ready_at, double work) {
    double *first = s->free_at;
    for (int k = 1; k < CORES; k++) {
        first = s->free_at[k] < *first ? &s->free_at[k] : first;
    }
    return *first = fmax(*first, ready_at) + work;
}

typedef struct {
    double in_loops, critical_path; // of the loops whose chunks stand alone
    double in_factor;
} tally;

static void run_timed(void *user, int chunks, solver_job *job, void *data) {
    tally *t = user;
    schedule cores = {0};
    double sum = 0, first = 0, end = 0;
    for (int chunk = 0; chunk < chunks; chunk++) {
        const double start = scene_clock();
        job(data, chunk, 0);
        const double seconds = scene_clock() - start;
        first = chunk == 0 ? seconds : first;
        sum += seconds;
        end = fmax(end, deal(&cores, 0, seconds));
    }
    const bool shares_as_it_goes = chunks <= CORES && first > 0.95 * sum;
    *(shares_as_it_goes ? &t->in_factor : &t->in_loops) += sum;
    t->critical_path += shares_as_it_goes ? 0 : end;
}

// These two give the critical path, as a share of the work.
static double solve_path(const branches *tree) {
    schedule cores = {0};
    double *ready_at = bench_allocate(tree->count, sizeof *ready_at), end = 0;
    for (const int *b = tree->upward; b < tree->upward + tree->count; b++) {
        const branch *own = &tree->list[*b];
        double *after = own->parent < 0 ? &end : &ready_at[own->parent];
        *after = fmax(*after, deal(&cores, ready_at[*b], own->work));
    }
    free(ready_at);
    return end / tree->work;
}

// The trunk's fronts go one by one, and each waits for its longest strip.
static double factor_path(const frontal *f) {
    schedule cores = {0};
    double subtrees = 0, trunk = 0;
    for (const int *b = f->tree.downward; b < f->tree.downward + f->tree.count; b++) {
        const branch *own = &f->tree.list[*b];
        if (own->trunk) {
            trunk += own->work * fmin(1, 1.0 / CORES + 2.0 / strip_count(&f->fronts[own->last]));
        } else {
            subtrees = fmax(subtrees, deal(&cores, 0, own->work));
        }
    }
    return (subtrees + trunk) / f->tree.work;
}

static void find_paths(const model *m, double *of_solve, double *of_factor) {
    ordering order = {0};
    symbolic shape = {0};
    branches tree = {0};
    frontal fronts = {0};
    if (!symbolic_analyse(m->ctx, &m->pattern, NULL, m->fixed, m->start, &order, &shape) ||
        !branches_cut(m->ctx, &shape, m->ctx->parts, false, &tree) ||
        !frontal_lay_out(m->ctx, &shape, (frontal_style){0}, &fronts)) {
        bench_die("%s", m->ctx->message);
    }
    *of_solve = solve_path(&tree);
    *of_factor = factor_path(&fronts);
    frontal_clear(m->ctx, &fronts);
    buffer_clear(m->ctx, &tree.memory);
    buffer_clear(m->ctx, &shape.memory);
    ordering_clear(m->ctx, &order);
}

static void print_row(const char *name, const char *work, double seconds, const tally *t,
                      double factor_share) {
    const double serial = seconds - t->in_loops - t->in_factor;
    const double modelled = serial + t->critical_path + factor_share * t->in_factor;
    printf("| %s | %s | %.1f | %.2f | %.1f | %.2f | %.1f | %.2f | %.1f |\n", name, work,
           1e3 * seconds, 1e3 * serial, 1e3 * t->in_loops, 1e3 * t->critical_path,
           1e3 * t->in_factor, 1e3 * factor_share * t->in_factor, seconds / modelled);
}

static void start_timed(const bench_case *c, scene_simulation *simulation, tally *t) {
    scene_message message;
    case_start(c, (solver_options){0}, simulation);
    context *ctx = &simulation->solver->ctx;
    tasks_stop(ctx);
    ctx->host = (solver_host){sizeof ctx->host, t, .parallel_for = run_timed, .workers = CORES};
    if (!tasks_start(ctx, CORES) || scene_prepare(simulation, &message)) {
        bench_die("%s could not be set up", c->name);
    }
}

static void measure(const bench_case *c, void *unused) {
    (void)unused;
    scene_simulation simulation;
    scene_message message;
    tally t = {0};
    double of_solve, of_factor, seconds = 0;
    start_timed(c, &simulation, &t);
    find_paths(inside_engine(simulation.solver)->m, &of_solve, &of_factor);
    for (int step = 0; step < STEPS; step++) {
        solver_stats stats;
        t = (tally){0};
        if (scene_advance(&simulation, &stats, &message) || stats.factorizations > 0) {
            bench_die("%s: step %d failed, or rebuilt", c->name, step + 1);
        }
        seconds = stats.seconds;
    }
    print_row(c->name, "A step", seconds, &t, of_solve);

    t = (tally){0};
    const double start = scene_clock();
    if (!basis_build(inside_basis(simulation.solver), inside_engine(simulation.solver)->now.x,
                     SOLVER_REBUILD_DRIFT)) {
        bench_die("%s: the rebuild failed", c->name);
    }
    print_row("", "A rebuild", scene_clock() - start, &t, of_factor);
    scene_stop(&simulation);
}

void suite_scaling(const bench_plan *plan) {
    puts("| Case | Work | On one core (ms) | Serial | In loops | Their critical path | "
         "In the factor | Its critical path | Speed-up, modelled |\n"
         "|---|---|--:|--:|--:|--:|--:|--:|--:|");
    cases_visit(plan, measure, NULL);
}
