#include "mpi/factor.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPARE_PERCENT = 1000 };

// MUMPS's errors.
enum {
    ON_ANOTHER_RANK = -1,
    NO_REALS_TO_ANALYSE = -5,
    NO_INTEGERS_TO_ANALYSE = -7,
    FEW_INTEGERS = -8,
    FEW_REALS = -9,
    SINGULAR = -10,
    NO_MEMORY = -13,
    SMALL_SEND_BUFFER = -17,
    SMALL_RECEIVE_BUFFER = -20,
    DISK_FAILED = -90
};

typedef struct {
    const factor_client *client;
    instance *own;
    int *rows, *columns; // of each entry, from 1
} distributed;

bool factor_check_thread(solver_failure *failure) {
    int level, is_main;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    return is_main || level >= MPI_THREAD_SERIALIZED ||
           team_fail(failure, SOLVER_BAD_ARGUMENT,
                     "this thread may not call MPI: use the one that started it, or start it with "
                     "MPI_THREAD_SERIALIZED");
}

static bool out_of_memory(solver_failure *failure) {
    return team_fail(failure, SOLVER_NO_MEMORY, "out of memory on rank 0");
}

// Returns MUMPS's status, which is negative after an error.
static int run(const distributed *f, mumps_job job) {
    const order given = {ORDER_JOB, f->own->number, .job = job};
    team_order(&f->client->service->ranks, given, NULL);
    return GET(f->own, infog)[STATUS];
}

static bool explain(const distributed *f, solver_failure *failure) {
    const int *here = GET(f->own, info), *all = GET(f->own, infog);
    const int rank = here[STATUS] == ON_ANOTHER_RANK ? here[DETAIL] : 0;
    switch (all[STATUS]) {
    case NO_REALS_TO_ANALYSE:
    case NO_INTEGERS_TO_ANALYSE:
    case NO_MEMORY:
        return team_fail(
            failure, SOLVER_NO_MEMORY,
            "no room for the factor on rank %d: MUMPS could not get memory for %.3g more numbers",
            rank, mumps_count(all[DETAIL]));
    case DISK_FAILED:
        return team_fail(failure, SOLVER_NO_MEMORY,
                         "no room for the factor on rank %d: the disk of %s is full, or has failed",
                         rank, f->client->folder);
    default:
        return team_fail(failure, SOLVER_CALLBACK_FAILED,
                         "MUMPS failed on rank %d, with INFOG(1) = %d and INFOG(2) = %d", rank,
                         all[STATUS], all[DETAIL]);
    }
}

static bool run_or_explain(const distributed *f, mumps_job job, solver_failure *failure) {
    return run(f, job) >= 0 || explain(f, failure);
}

// ---- The analysis ----

static void release(void *factor) {
    distributed *f = factor;
    if (f->own) {
        const order given = {ORDER_JOB, f->own->number, .job = JOB_CLOSE};
        team_order(&f->client->service->ranks, given, NULL);
    }
    free(f->rows);
    free(f->columns);
    free(f);
}

static bool open_everywhere(distributed *f, const solver_pattern *p, solver_failure *failure) {
    team *ranks = &f->client->service->ranks;
    order given = {ORDER_OPEN, .exact = p->exact != 0};
    memcpy(given.folder, f->client->folder, sizeof given.folder);
    f->own = team_order(ranks, given, failure) ? ranks->instances : NULL;
    return f->own && (GET(f->own, infog)[STATUS] >= 0 || explain(f, failure));
}

static bool analyse_pattern(distributed *f, const solver_pattern *p, solver_failure *failure) {
    const size_t entries = p->starts[p->count];
    int *places = malloc(p->count * sizeof *places);
    f->rows = malloc(entries * sizeof *f->rows);
    f->columns = malloc(entries * sizeof *f->columns);
    if (!places || !f->rows || !f->columns) {
        free(places);
        return out_of_memory(failure);
    }
    for (int j = 0; j < p->count; j++) {
        places[j] = j + 1;
        for (size_t k = p->starts[j]; k < p->starts[j + 1]; k++) {
            f->rows[k] = p->rows[k] + 1;
            f->columns[k] = j + 1;
        }
    }
    SET(f->own, n, p->count);
    SET(f->own, nnz, (MUMPS_INT8)entries);
    SET(f->own, irn, f->rows);
    SET(f->own, jcn, f->columns);
    SET(f->own, perm_in, places);
    SET(f->own, icntl[BLOCKS], p->block > 1 ? -p->block : 0);
    const bool ok = run_or_explain(f, JOB_ANALYSE, failure);
    SET(f->own, perm_in, NULL);
    free(places);
    return ok;
}

static int analyse(void *user, const solver_pattern *pattern, void **factor,
                   solver_failure *failure) {
    distributed *f = calloc(1, sizeof *f);
    if (!f) {
        return !out_of_memory(failure);
    }
    *f = (distributed){.client = user};
    if (factor_check_thread(failure) && open_everywhere(f, pattern, failure) &&
        analyse_pattern(f, pattern, failure) &&
        team_order(&f->client->service->ranks, (order){ORDER_CHECK_ROOM, .number = f->own->number},
                   failure)) {
        *factor = f;
        return 0;
    }
    release(f);
    return 1;
}

// ---- The numbers ----

static bool lacks_work_space(int status) {
    return status == FEW_INTEGERS || status == FEW_REALS || status == SMALL_SEND_BUFFER ||
           status == SMALL_RECEIVE_BUFFER;
}

// The ranks share the work out as they go, so the analysis can only guess what each will need.
static bool factor_numbers(const distributed *f, double *least_pivot, solver_failure *failure) {
    int *spare = &GET(f->own, icntl)[SPARE_PERCENT];
    int status = run(f, JOB_FACTOR);
    while (lacks_work_space(status) && *spare < MOST_SPARE_PERCENT) {
        *spare = 2 * *spare + 1;
        status = run(f, JOB_FACTOR);
    }
    const bool definite = status >= 0 && GET(f->own, infog)[NEGATIVE_PIVOTS] == 0;
    *least_pivot = definite ? GET(f->own, rinfog[LEAST_PIVOT]) : 0;
    return status >= 0 || status == SINGULAR || explain(f, failure);
}

static int compute(void *factor, const void *entries, double negligible, double *least_pivot,
                   solver_failure *failure) {
    distributed *f = factor;
    factor_service *service = f->client->service;
    SET(f->own, a, (void *)entries);
    SET(f->own, cntl[DROPPED_SIZE], negligible);
    const bool ok = factor_check_thread(failure) && factor_numbers(f, least_pivot, failure);
    SET(f->own, a, NULL);
    if (ok) {
        service->factorizations++;
        service->most_entries =
            fmax(service->most_entries, mumps_count(GET(f->own, infog)[KEPT_ENTRIES]));
    }
    return !ok;
}

static int solve(void *factor, int count, void *vectors, solver_failure *failure) {
    const distributed *f = factor;
    SET(f->own, rhs, vectors);
    SET(f->own, nrhs, count);
    SET(f->own, lrhs, GET(f->own, n));
    const bool ok = factor_check_thread(failure) && run_or_explain(f, JOB_SOLVE, failure);
    SET(f->own, rhs, NULL);
    return !ok;
}

// MUMPS visits only the parts of the factor that lie between these unknowns and the root.
static int invert(void *factor, int row_count, const int *rows, int column_count,
                  const int *columns, void *entries, solver_failure *failure) {
    const distributed *f = factor;
    const int n = GET(f->own, n);
    const size_t count = (size_t)row_count * column_count;
    if (count >= INT_MAX) {
        return !team_fail(failure, SOLVER_TOO_LARGE, "MUMPS cannot give %zu entries of an inverse",
                          count);
    }
    int *starts = malloc((n + 1 + count) * sizeof *starts);
    if (!starts) {
        return !out_of_memory(failure);
    }
    int *listed = starts + n + 1, *next = listed;
    for (int j = 0, k = 0; j <= n; j++) {
        starts[j] = 1 + (int)(next - listed);
        const bool wanted = k < column_count && columns[k] == j;
        for (int i = 0; wanted && i < row_count; i++) {
            *next++ = rows[i] + 1;
        }
        k += wanted;
    }
    SET(f->own, icntl[INVERSE_ENTRIES], 1);
    // They are in order already. After its own reordering, MUMPS 5.5 also passes through the empty
    // columns, with a message for every few: on two ranks, 0.4 s in place of 0.01 s.
    SET(f->own, keep[REORDER_COLUMNS], 0);
    SET(f->own, nrhs, n);
    SET(f->own, nz_rhs, (int)count);
    SET(f->own, irhs_ptr, starts);
    SET(f->own, irhs_sparse, listed);
    SET(f->own, rhs_sparse, entries);
    const bool ok = factor_check_thread(failure) && run_or_explain(f, JOB_SOLVE, failure);
    SET(f->own, icntl[INVERSE_ENTRIES], 0);
    SET(f->own, irhs_ptr, NULL);
    SET(f->own, irhs_sparse, NULL);
    SET(f->own, rhs_sparse, NULL);
    free(starts);
    return !ok;
}

solver_external factor_external(factor_client *client) {
    return (solver_external){.size = sizeof(solver_external),
                             .user = client,
                             .analyse = analyse,
                             .release = release,
                             .compute = compute,
                             .solve = solve,
                             .invert = invert};
}
