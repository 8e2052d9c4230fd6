#include "contest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A set-up is stopped at these multiples of the leader's time. A short pilot flatters a lagged
// factor, as the first one is part of the set-up.
static const double DIRECT_SLACK = 1.5, CG_SLACK = 2, JACOBI_PILOT_SLACK = 3;
static const double LONG_STEP = 1; // in seconds; threaded BLAS is then sure to win
static const double PATIENCE = 5;  // a run is stopped at this many times the budget

typedef struct {
    const bench_plan *plan;
    const bench_case *c;
    FILE *csv;
} venue;

void contest_write_header(FILE *csv) {
    fputs("case,elements,tolerance,solver,blas_threads,stage,outcome,steps,converged,setup_seconds,"
          "seconds,iterations,factorizations,worst_residual,displacement,peak_bytes,"
          "factor_entries\n",
          csv);
}

static void run(const venue *v, const char *stage, const trial_request *request, trial *t) {
    static const char *const outcomes[] = {"failed", "stopped", "done"};
    trial_run(request, t);
    const trial_totals total = trial_total(t, t->count);
    fprintf(v->csv, "%s,%d,%g,%s,%d,%s,%s,%d,%d,%g,%g,%d,%d,%g,%g,%.0f,%.0f\n", v->c->name,
            v->c->elements, v->c->tolerance, request->solver.name,
            request->solver.options.blas_threads, stage, outcomes[t->outcome], t->count,
            total.converged, t->setup_seconds, total.seconds, total.iterations,
            total.factorizations, t->worst_residual, t->displacement, t->peak_bytes,
            t->factor_entries);
}

typedef struct {
    trial_request request;
    double seconds; // a step; infinite unless every step converged
    int steps, iterations;
} candidate;

static void score(const venue *v, const char *stage, candidate *own, trial *t) {
    run(v, stage, &own->request, t);
    const bool good = trial_succeeded(t);
    own->steps = t->count;
    own->iterations = trial_total(t, t->count).iterations;
    own->seconds = good ? trial_mean(t) : INFINITY;
}

// Later candidates take as many steps as the leader, and are stopped once they are hopeless.
static void chase(const candidate *leader, bool pilot, candidate *own) {
    if (isfinite(leader->seconds)) {
        const unsigned traits = own->request.solver.traits;
        const double slack = pilot && traits == PEER_CG ? JACOBI_PILOT_SLACK
                             : traits & PEER_CG         ? CG_SLACK
                                                        : DIRECT_SLACK;
        own->request.steps = leader->steps;
        own->request.budget = INFINITY;
        own->request.cap = slack * leader->seconds * leader->steps;
    }
}

static int by_seconds(const void *a, const void *b) {
    const double first = ((const candidate *)a)->seconds, second = ((const candidate *)b)->seconds;
    return (first > second) - (first < second);
}

// The fastest set-up that factors is tried with one BLAS thread too, and settles that for all.
// A pilot of free fall, with hardly an iteration, says nothing about it.
static void choose_blas_threads(const venue *v, candidate *field, int count, trial *scratch) {
    const candidate *first = field;
    while (first < field + count && !(first->request.solver.traits & PEER_CHOLMOD)) {
        first++;
    }
    if (first == field + count || first->seconds > LONG_STEP || first->iterations < first->steps) {
        return;
    }
    candidate serial = *first;
    serial.request.solver.options.blas_threads = 1;
    chase(first, true, &serial);
    score(v, "pilot", &serial, scratch);
    for (int k = 0; k < count && serial.seconds < first->seconds; k++) {
        field[k].request.solver.options.blas_threads = 1;
    }
}

// Sorts the field by its time for the first few steps.
static void run_pilot(const venue *v, candidate *field, int count, trial *scratch) {
    candidate leader = {.seconds = INFINITY};
    for (int k = 0; k < count; k++) {
        candidate own = field[k];
        own.request.steps = (int)fmin(own.request.steps, v->plan->pilot_steps);
        own.request.budget /= 4;
        chase(&leader, true, &own);
        if (count > 1 || own.request.solver.traits & PEER_CHOLMOD) {
            score(v, "pilot", &own, scratch);
        }
        leader = own.seconds < leader.seconds ? own : leader;
        own.request = field[k].request;
        field[k] = own;
    }
    qsort(field, count, sizeof *field, by_seconds);
    choose_blas_threads(v, field, count, scratch);
}

// The pilot's first two, and the first of each kind, unless they were stopped.
static bool is_finalist(const candidate *field, int place) {
    bool first_of_kind = true;
    for (int k = 0; k < place; k++) {
        first_of_kind &= field[k].request.solver.traits != field[place].request.solver.traits;
    }
    return isfinite(field[place].seconds) && (place < 2 || first_of_kind);
}

// Leaves the winner's first run in `e`. Until one converges, every set-up gets its turn.
static void run_final(const venue *v, const candidate *field, int count, entrant *e,
                      trial *scratch) {
    candidate leader = {.seconds = INFINITY};
    for (int k = 0; k < count; k++) {
        candidate own = field[k];
        if (isfinite(leader.seconds) && !is_finalist(field, k)) {
            continue;
        }
        chase(&leader, false, &own);
        score(v, "run", &own, scratch);
        if (k == 0 || own.seconds < leader.seconds) {
            leader = own;
            e->request = own.request;
            e->runs[0] = *scratch;
        }
    }
    e->run_count = 1;
}

static trial_request request_for(const venue *v, const peer *solver, const trial *cc) {
    const double budget = v->plan->budget;
    trial_request request = {v->c, *solver, v->c->steps, budget, .cap = PATIENCE * budget};
    if (solver == PEERS) {
        request.budget = INFINITY;
        request.cap = 3600;
    } else if (solver->options.method == SOLVER_CD) {
        request.steps = cc->count;
        request.cap = CONTEST_CD_RATIO * trial_total(cc, request.steps).seconds;
    }
    return request;
}

static bool is_named(const char *list, const peer *solver) {
    return bench_listed(list, solver->family) || bench_listed(list, solver->name);
}

// SNES has no place for the contact terms' updates.
static bool is_chosen(const venue *v, const peer *solver) {
    return solver == PEERS ||
           (is_named(v->plan->peers, solver) && (!v->c->peers || is_named(v->c->peers, solver)) &&
            !(solver->snes && case_has_contact(v->c)));
}

static void enter_families(const venue *v, contest *result) {
    candidate field[PEER_LIMIT];
    trial *scratch = bench_allocate(1, sizeof *scratch);
    int count = 0;
    for (const peer *solver = PEERS; solver->name; solver++) {
        if (is_chosen(v, solver)) {
            field[count++] = (candidate){.request = request_for(v, solver, result->entrants->runs)};
        }
        if (count > 0 && !bench_listed(solver[1].family, solver->family)) {
            run_pilot(v, field, count, scratch);
            run_final(v, field, count, &result->entrants[result->count++], scratch);
            count = 0;
        }
    }
    free(scratch);
}

void contest_run(const bench_plan *plan, const bench_case *c, FILE *csv, contest *result) {
    const venue v = {plan, c, csv};
    result->count = 0;
    enter_families(&v, result);
    for (int round = 1; round < plan->runs; round++) {
        for (entrant *e = result->entrants; e < result->entrants + result->count; e++) {
            // What has used up the budget, or did not finish, is not repeated.
            const double spent =
                round * (e->runs->setup_seconds + trial_total(e->runs, e->runs->count).seconds);
            if (e->runs->outcome == TRIAL_DONE && spent < plan->budget) {
                trial_request again = e->request;
                again.steps = e->runs->count;
                again.budget = INFINITY;
                again.cap = PATIENCE * plan->budget;
                run(&v, "run", &again, &e->runs[e->run_count++]);
            }
        }
    }
}

const trial *entrant_typical(const entrant *e) {
    const trial *median = e->runs;
    for (const trial *t = e->runs; t < e->runs + e->run_count; t++) {
        if (t->outcome != TRIAL_DONE) {
            return t;
        }
        int faster = 0;
        for (int k = 0; k < e->run_count; k++) {
            faster += trial_mean(&e->runs[k]) < trial_mean(t);
        }
        median = faster == (e->run_count - 1) / 2 ? t : median;
    }
    return median;
}
