// The solver's external factor, on rank 0.
#ifndef MPI_FACTOR_H
#define MPI_FACTOR_H

#include "mpi/team.h"

typedef struct {
    team ranks;
    size_t factorizations;
    double most_entries;
} factor_service;

// What one solver has asked for.
typedef struct factor_client {
    struct factor_client *next;
    factor_service *service;
    char folder[FOLDER_BYTES];
} factor_client;

// Borrows the client.
solver_external factor_external(factor_client *client);

// Whether MPI may be called on this thread.
bool factor_check_thread(solver_failure *failure);

#endif
