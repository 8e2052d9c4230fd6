// All chosen solvers on one case: picks each family's fastest set-up, then runs them in turn.
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "trial.h"

// cd is stopped at this many times cc's first run, which leaves 50 times its median run.
enum { CONTEST_CD_RATIO = 75 };

typedef struct {
    trial_request request;
    int run_count;
    trial runs[BENCH_MAX_RUNS];
} entrant;

typedef struct {
    int count;
    entrant entrants[PEER_LIMIT]; // cc first
} contest;

// Writes every run to `csv`.
void contest_run(const bench_plan *plan, const bench_case *c, FILE *csv, contest *result);
void contest_write_header(FILE *csv);

// The run with the median time or, if there is one, a run that did not finish.
const trial *entrant_typical(const entrant *e);

#endif
