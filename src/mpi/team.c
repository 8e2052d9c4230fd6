#include "mpi/team.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// OpenBLAS maps a buffer of 128 MB on its first call, and tries for ever if it cannot.
static const double BLAS_BYTES = 140e6;
// A rank that waits sleeps for this share of the time that it has waited, within these bounds.
static const double NAP_SHARE = 0.02, SHORTEST_NAP = 2e-5, LONGEST_NAP = 0.01;

bool team_fail(solver_failure *failure, solver_error error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    failure->error = error;
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    return false;
}

// Gives every rank the failure of the first that has one.
static bool agree(const team *t, bool ok, solver_failure *failure) {
    int first = ok ? INT_MAX : t->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, t->all);
    if (first < INT_MAX) {
        MPI_Bcast(failure, sizeof *failure, MPI_BYTE, first, t->all);
    }
    return first == INT_MAX;
}

static void disband(team *t) {
    free(t->peak_bytes);
    MPI_Comm_free(&t->machine);
    MPI_Comm_free(&t->all);
}

bool team_form(team *t, MPI_Comm communicator) {
    *t = (team){0};
    MPI_Comm_dup(communicator, &t->all);
    // MUMPS cannot go on after a failure of MPI itself.
    MPI_Comm_set_errhandler(t->all, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_split_type(t->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &t->machine);
    MPI_Comm_rank(t->all, &t->rank);
    MPI_Comm_size(t->all, &t->size);
    t->peak_bytes = calloc(t->rank == 0 ? t->size : 1, sizeof *t->peak_bytes);
    const bool formed = agree(t, t->peak_bytes != NULL, &(solver_failure){0});
    if (!formed) {
        disband(t);
    }
    return formed;
}

// ---- What every rank does ----

static bool can_write(const team *t, const char *folder, solver_failure *failure) {
    char inside[FOLDER_BYTES + 2];
    snprintf(inside, sizeof inside, "%s/.", folder);
    return !*folder || access(inside, W_OK) == 0 ||
           team_fail(failure, SOLVER_BAD_ARGUMENT, "rank %d cannot keep the factor in %s: %s",
                     t->rank, folder, strerror(errno));
}

static bool open_instance(team *t, const order *given, solver_failure *failure) {
    instance *own = calloc(1, sizeof *own);
    const bool ready =
        own ? can_write(t, given->folder, failure)
            : team_fail(failure, SOLVER_NO_MEMORY, "out of memory on rank %d", t->rank);
    if (!agree(t, ready, failure) || !own) {
        free(own);
        return false;
    }
    own->next = t->instances;
    own->number = t->opened++;
    own->exact = given->exact;
    t->instances = own;
    instance_open(own, t->all, given->folder);
    return true;
}

static instance **link_to(team *t, int number) {
    instance **link = &t->instances;
    while ((*link)->number != number) {
        link = &(*link)->next;
    }
    return link;
}

static void run_job(instance **link, mumps_job job) {
    instance *own = *link;
    instance_run(own, job);
    if (job == JOB_CLOSE) {
        *link = own->next;
        free(own);
    }
}

// Linux would grant more than it has, and then kill a rank without a word.
static bool check_room(const team *t, const instance *own, solver_failure *failure) {
    const double needed = instance_bytes(own);
    double together, of_machine, of_process;
    MPI_Allreduce(&needed, &together, 1, MPI_DOUBLE, MPI_SUM, t->machine);
    solver_spare_memory(&of_machine, &of_process);
    const char *advice = own->out_of_core ? "" : ", or keep the factor out of core";
    bool fits = true;
    if (together > of_machine) {
        fits = team_fail(failure, SOLVER_NO_MEMORY,
                         "no room for the factor on the machine of rank %d: its part needs %.3g GB "
                         "of memory, and it can spare %.3g GB; use more machines%s",
                         t->rank, 1e-9 * together, 1e-9 * of_machine, advice);
    } else if (needed + BLAS_BYTES > of_process) {
        fits = team_fail(failure, SOLVER_NO_MEMORY,
                         "no room for the factor on rank %d: its part needs %.3g GB of memory, and "
                         "its limits leave %.3g GB; use more ranks%s",
                         t->rank, 1e-9 * (needed + BLAS_BYTES), 1e-9 * of_process, advice);
    }
    return agree(t, fits, failure);
}

static void measure(const team *t) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const double bytes = 1024 * (double)usage.ru_maxrss;
    MPI_Gather(&bytes, 1, MPI_DOUBLE, t->peak_bytes, 1, MPI_DOUBLE, 0, t->all);
}

static bool carry_out(team *t, const order *given, solver_failure *failure) {
    switch (given->kind) {
    case ORDER_OPEN:
        return open_instance(t, given, failure);
    case ORDER_CHECK_ROOM:
        return check_room(t, *link_to(t, given->number), failure);
    case ORDER_JOB:
        run_job(link_to(t, given->number), given->job);
        break;
    case ORDER_MEASURE:
        measure(t);
        break;
    case ORDER_STOP:
        disband(t);
        break;
    }
    return true;
}

// ---- Passing orders on ----

// MPI's own wait spins, which would take the processors from rank 0's threads.
static void broadcast(const team *t, order *given) {
    MPI_Request request;
    MPI_Ibcast(given, sizeof *given, MPI_BYTE, 0, t->all, &request);
    const double start = MPI_Wtime();
    for (int done = t->rank == 0; !done;) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        const double nap = NAP_SHARE * (MPI_Wtime() - start);
        if (!done && nap > SHORTEST_NAP) {
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(nap, LONGEST_NAP))}, NULL);
        }
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

bool team_order(team *t, order given, solver_failure *failure) {
    broadcast(t, &given);
    return carry_out(t, &given, failure);
}

void team_serve(team *t) {
    order given = {0};
    solver_failure failure = {.size = sizeof failure};
    while (given.kind != ORDER_STOP) {
        broadcast(t, &given);
        carry_out(t, &given, &failure);
    }
}
