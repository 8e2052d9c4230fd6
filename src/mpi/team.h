// The ranks, and the orders by which rank 0 has all of them do the same thing together.
#ifndef MPI_TEAM_H
#define MPI_TEAM_H

#include "mpi/instance.h"
#include <condense/external.h>

typedef struct {
    MPI_Comm all, machine; // the second has the ranks that share this one's memory
    int rank, size;
    instance *instances;
    int opened;
    double *peak_bytes; // of each rank, on rank 0
} team;

typedef enum { ORDER_OPEN, ORDER_JOB, ORDER_CHECK_ROOM, ORDER_MEASURE, ORDER_STOP } order_kind;

typedef struct {
    order_kind kind;
    int number; // of the instance
    mumps_job job;
    int exact;                 // for a new one,
    char folder[FOLDER_BYTES]; // as is this
} order;

// Every rank calls it. It fails on all of them or on none.
bool team_form(team *t, MPI_Comm communicator);
// On the other ranks, until ORDER_STOP.
void team_serve(team *t);
// On rank 0. If a rank cannot carry it out, `failure` says why. Only the kinds that open and check
// can fail so: a job's outcome is in its instance. A new instance is the first of the list.
bool team_order(team *t, order given, solver_failure *failure);

// Returns false.
__attribute__((format(printf, 3, 4))) bool team_fail(solver_failure *failure, solver_error error,
                                                     const char *format, ...);

#endif
