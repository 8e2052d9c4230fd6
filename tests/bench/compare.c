// The table of solvers against cc, and the plot of time against size.
#include "contest.h"
#include "plot/plot.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_POINTS = 128, LARGE_ELEMENTS = 20000 };

// One family's results over the suite.
typedef struct {
    const char *name;
    int count;
    double elements[MAX_POINTS], seconds[MAX_POINTS];
    double ratios[MAX_POINTS]; // not a number where it did not converge
    bool large[MAX_POINTS];    // three dimensions, many tets and no contact
} family;

typedef struct {
    const bench_plan *plan;
    bool sizes;
    FILE *csv;
    contest latest;
    family families[PEER_LIMIT];
    int family_count;
} table;

static void record(table *t, const char *name, const bench_case *c, double seconds, double ratio) {
    family *f = t->families;
    while (f->name && strcmp(f->name, name) != 0) {
        f++;
    }
    t->family_count += !f->name;
    f->name = name;
    const condense_mesh *mesh = c->scene->mesh;
    if (f->count < MAX_POINTS) {
        f->elements[f->count] = mesh->element_count;
        f->seconds[f->count] = seconds;
        f->ratios[f->count] = ratio;
        f->large[f->count++] =
            mesh->dimension == 3 && mesh->element_count >= LARGE_ELEMENTS && !case_has_contact(c);
    }
}

// Over the steps that both took. Threads are compared on those without a factorisation.
static double time_ratio(const entrant *e, const trial *own, const trial *cc) {
    const bool between_rebuilds = e->request.solver.options.threads == 1;
    double mine = 0, theirs = 0;
    for (int k = 0; k < own->count && k < cc->count; k++) {
        if (!between_rebuilds || own->steps[k].factorizations + cc->steps[k].factorizations == 0) {
            mine += own->steps[k].seconds;
            theirs += cc->steps[k].seconds;
        }
    }
    return theirs > 0 ? mine / theirs : NAN;
}

// The same with set-up, unless it has taken fewer steps.
static bench_text job_ratio(const trial *own, const trial *cc) {
    const double mine = own->setup_seconds + trial_total(own, own->count).seconds;
    const double theirs = cc->setup_seconds + trial_total(cc, cc->count).seconds;
    return own->count == cc->count ? bench_format("%.1f", mine / theirs) : (bench_text){""};
}

static double slowest_over_mean(const trial *t) {
    double slowest = 0;
    for (int k = 0; k < t->count; k++) {
        slowest = fmax(slowest, t->steps[k].seconds);
    }
    return slowest / trial_mean(t);
}

static int decimals(double value) { return value >= 100 ? 0 : value >= 10 ? 1 : 2; }

static void print_time(const entrant *e, const trial *typical) {
    double least = INFINITY, most = 0;
    for (int k = 0; k < e->run_count; k++) {
        least = fmin(least, 1e3 * trial_mean(&e->runs[k]));
        most = fmax(most, 1e3 * trial_mean(&e->runs[k]));
    }
    const int places = decimals(least);
    printf(" %.*f", places, 1e3 * trial_mean(typical));
    if (e->run_count > 1) {
        printf(" (%.*f to %.*f)", places, least, places, most);
    }
}

static void print_unfinished(const entrant *e, const trial *own, const trial *cc) {
    printf(" | | | | %d of %d | | ", trial_total(own, own->count).converged, e->request.steps);
    if (own->outcome == TRIAL_FAILED) {
        printf("failed | |");
    } else {
        printf("stopped at %.0f | |", e->request.cap / trial_total(cc, e->request.steps).seconds);
    }
}

static void print_row(table *t, const bench_case *c, const entrant *e) {
    const peer *solver = &e->request.solver;
    const trial *own = entrant_typical(e), *cc = entrant_typical(t->latest.entrants);
    const trial_totals total = trial_total(own, own->count);
    const double ratio = time_ratio(e, own, cc);
    const bool first = e == t->latest.entrants, done = own->outcome == TRIAL_DONE;
    printf("| %s | %s | `%s`%s | %.0f |", first ? c->name : "",
           first ? bench_format("%d", c->elements).text : "", solver->name,
           solver->traits & PEER_CHOLMOD && solver->options.blas_threads == 1 ? ", serial BLAS"
                                                                              : "",
           1e3 * own->setup_seconds);
    if (done) {
        print_time(e, own);
        printf(" | %.1f | %.1f | %d | %d of %d%s | %s | %.*f | %s |", slowest_over_mean(own),
               (double)total.iterations / own->count, total.factorizations, total.converged,
               own->count, total.in_parts ? bench_format(", %d in parts", total.in_parts).text : "",
               isnan(own->worst_residual) ? "" : bench_format("%.2f", own->worst_residual).text,
               decimals(ratio), ratio, job_ratio(own, cc).text);
    } else {
        print_unfinished(e, own, cc);
    }
    if (t->sizes) {
        printf(" %s | %s |", done ? bench_format("%.0f", own->peak_bytes / 1e6).text : "",
               first ? bench_format("%.2f", own->factor_entries / 1e6).text : "");
    }
    printf("\n");
    const bool good = trial_succeeded(own), both = good && trial_succeeded(cc);
    record(t, solver->family, c, good ? trial_mean(own) : NAN, both ? ratio : NAN);
}

static void compare_on(const bench_case *c, void *data) {
    table *t = data;
    contest_run(t->plan, c, t->csv, &t->latest);
    for (int k = 0; k < t->latest.count; k++) {
        print_row(t, c, &t->latest.entrants[k]);
    }
    if (c->peers) {
        printf("| | | Tried only: %s |\n", c->peers);
    }
}

static void print_mean(const family *f, bool only_large) {
    double logarithms = 0, least = INFINITY;
    int count = 0, all = 0;
    for (int k = 0; k < f->count; k++) {
        const bool counts = f->large[k] || !only_large;
        all += counts;
        if (counts && isfinite(f->ratios[k])) {
            logarithms += log(f->ratios[k]);
            least = fmin(least, f->ratios[k]);
            count++;
        }
    }
    if (count > 0 && (!only_large || all < f->count)) {
        printf(
            "- `%s` over `cc`%s: geometric mean %.2f, least %.2f (both converged on %d of %d).\n",
            f->name, only_large ? ", from 20,000 tets and without contact" : "",
            exp(logarithms / count), least, count, all);
    }
}

static void plot_sizes(const table *t) {
    plot_series series[PEER_LIMIT];
    int count = 0;
    for (const family *f = t->families; f->name; f++) {
        bool timed = false;
        for (int k = 0; k < f->count; k++) {
            timed |= isfinite(f->seconds[k]);
        }
        if (timed) {
            series[count++] = (plot_series){f->name, .markers = true, .count = f->count,
                                            .x = f->elements, .y = f->seconds};
        }
    }
    const plot_panel panel = {.title = "A swinging beam",
                              .x = {"Tetrahedra", .logarithmic = true},
                              .y = {"Time a step (s)", .logarithmic = true},
                              .series_count = count,
                              .series = series};
    const bench_text path = bench_format("%s/sizes.svg", t->plan->folder);
    if (!plot_save(&(plot_figure){.panel_count = 1, .panels = &panel}, path.text)) {
        bench_die("%s could not be written", path.text);
    }
}

void suite_compare(const bench_plan *plan) {
    table *t = bench_allocate(1, sizeof *t);
    t->plan = plan;
    t->sizes = strcmp(plan->name, "sizes") == 0;
    t->csv = bench_create(bench_format("%s/%s.csv", plan->folder, plan->name).text);
    contest_write_header(t->csv);
    printf("| Case | Elements | Solver | Set-up (ms) | Step (ms) | Slowest over mean | Iterations "
           "a step | "
           "Factorisations | Converged | Worst residual | Time over `cc` | With set-up |%s\n"
           "|---|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|%s\n",
           t->sizes ? " Peak memory (MB) | Factor entries (millions) |" : "",
           t->sizes ? "--:|--:|" : "");
    cases_visit(plan, compare_on, t);
    printf("\n");
    for (int k = 1; k < t->family_count; k++) {
        print_mean(&t->families[k], false);
        print_mean(&t->families[k], true);
    }
    if (t->sizes && t->family_count > 0) {
        plot_sizes(t);
    }
    bench_close(t->csv);
    free(t);
}
