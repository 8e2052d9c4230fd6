#include "mpi/instance.h"

#include "simd/subnormals.h"
#include <stdio.h>

// Rank 0 holds all the rest of the problem, so from this many ranks on it takes no share.
enum { LEAST_RANKS_TO_SPARE_ONE = 4 };
enum { POSITIVE_DEFINITE = 1, GIVEN_ORDER = 1 };
enum { KEEP_COMPRESSED = 2, KEEP_WHOLE = 3 }; // only whole blocks go to disk

void instance_run(instance *own, mumps_job job) {
    SET(own, job, job);
    if (own->exact) {
        dmumps_c(&own->doubles);
        return;
    }
    const unsigned mode = floats_flush_subnormals();
    smumps_c(&own->floats);
    floats_restore_mode(mode);
}

void instance_open(instance *own, MPI_Comm communicator, const char *folder) {
    int ranks;
    MPI_Comm_size(communicator, &ranks);
    SET(own, comm_fortran, MPI_Comm_c2f(communicator));
    SET(own, par, ranks < LEAST_RANKS_TO_SPARE_ONE);
    SET(own, sym, POSITIVE_DEFINITE);
    instance_run(own, JOB_OPEN);

    int *controls = GET(own, icntl);
    controls[ERROR_STREAM] = controls[WARNING_STREAM] = controls[STATISTICS_STREAM] = -1;
    controls[PRINT_LEVEL] = 0;
    controls[ORDERING] = GIVEN_ORDER;
    controls[SCALING] = 0;    // the solver has scaled the matrix
    controls[PLAIN_ROOT] = 1; // ScaLAPACK would neither compress the root nor report its pivots
    own->out_of_core = *folder != '\0';
    controls[OUT_OF_CORE] = own->out_of_core;
    if (own->out_of_core) {
        snprintf(GET(own, ooc_tmpdir), FOLDER_BYTES, "%s", folder);
        snprintf(GET(own, ooc_prefix), sizeof own->floats.ooc_prefix, "condense");
    }
    if (!own->exact) {
        controls[LOW_RANK] = own->out_of_core ? KEEP_WHOLE : KEEP_COMPRESSED;
    }
}

double instance_bytes(const instance *own) {
    const int in_memory = own->exact ? MEGABYTES : MEGABYTES_LOW_RANK;
    return 1e6 * GET(own, info)[own->out_of_core ? MEGABYTES_OUT_OF_CORE : in_memory];
}
