// Spreads the solver's large factors over MPI ranks, with MUMPS. Rank 0 runs the host and its
// solvers, and the others only serve. See docs/clusters.md.
#ifndef CONDENSE_MPI_H
#define CONDENSE_MPI_H

#include <condense/solver.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

// It serves one caller at a time, and so do all the solvers that it is installed in.
typedef struct condense_mpi condense_mpi;

// Every rank of the communicator calls this, with MPI at MPI_THREAD_FUNNELED or above. On rank 0 it
// returns at once. The others serve until rank 0 destroys `ranks`, and then get NULL.
CONDENSE_API solver_error condense_mpi_create(MPI_Comm communicator, condense_mpi **ranks);
// After the solvers that it is installed in have been destroyed. Takes NULL.
CONDENSE_API void condense_mpi_destroy(condense_mpi *ranks);
// The cause of its latest error, and for NULL that of condense_mpi_create. A failure on any rank
// during a solve is that solve's error, and is in solver_message.
CONDENSE_API const char *condense_mpi_message(const condense_mpi *ranks);

typedef struct {
    size_t size;
    size_t least_vertices; // rank 0 factors smaller islands alone; default 1,000
    // A folder on each rank's machine, where the factors are then kept in place of memory.
    const char *out_of_core;
} condense_mpi_options;

// `options` may be NULL.
CONDENSE_API solver_error condense_mpi_install(condense_mpi *ranks, solver_handle *solver,
                                               const condense_mpi_options *options);

// Since condense_mpi_create.
typedef struct {
    size_t size;
    size_t ranks;
    size_t factorizations;
    double entries;           // that the largest factor kept, after compression
    const double *peak_bytes; // of each rank's process; valid until the next call
} condense_mpi_stats;

// Set stats->size first.
CONDENSE_API solver_error condense_mpi_get_stats(condense_mpi *ranks, condense_mpi_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
