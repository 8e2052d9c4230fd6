// One rank's share of one of MUMPS's factors, in either precision.
#ifndef MPI_INSTANCE_H
#define MPI_INSTANCE_H

#include <dmumps_c.h>
#include <mpi.h>
#include <smumps_c.h>
#include <stdbool.h>

enum { LONGEST_FOLDER = 255, FOLDER_BYTES };

typedef struct instance {
    struct instance *next;
    int number; // the same on every rank
    bool exact, out_of_core;
    union {
        SMUMPS_STRUC_C floats;
        DMUMPS_STRUC_C doubles;
    };
} instance;

#define GET(own, field) ((own)->exact ? (own)->doubles.field : (own)->floats.field)
#define SET(own, field, value)                                                                     \
    ((own)->exact ? (void)((own)->doubles.field = (value)) : (void)((own)->floats.field = (value)))

// Below, each control and result has its number in MUMPS's guide, less one.
enum { // ICNTL
    ERROR_STREAM = 1 - 1,
    WARNING_STREAM = 2 - 1,
    STATISTICS_STREAM = 3 - 1,
    PRINT_LEVEL = 4 - 1,
    ORDERING = 7 - 1,
    SCALING = 8 - 1,
    PLAIN_ROOT = 13 - 1,
    SPARE_PERCENT = 14 - 1,
    BLOCKS = 15 - 1,
    OUT_OF_CORE = 22 - 1,
    INVERSE_ENTRIES = 30 - 1,
    LOW_RANK = 35 - 1,
};
enum { DROPPED_SIZE = 7 - 1 }; // CNTL
enum {                         // INFO, of this rank, and INFOG, of all
    STATUS = 1 - 1,
    DETAIL = 2 - 1,
    NEGATIVE_PIVOTS = 12 - 1,
    MEGABYTES = 15 - 1,
    MEGABYTES_OUT_OF_CORE = 17 - 1,
    MEGABYTES_LOW_RANK = 30 - 1,
    KEPT_ENTRIES = 35 - 1
};
enum { LEAST_PIVOT = 19 - 1 };      // RINFOG
enum { REORDER_COLUMNS = 242 - 1 }; // KEEP, which only MUMPS's source describes

typedef enum { JOB_CLOSE = -2, JOB_OPEN, JOB_ANALYSE = 1, JOB_FACTOR, JOB_SOLVE } mumps_job;

// Every rank calls these two together. `folder` is empty to stay in memory.
void instance_open(instance *own, MPI_Comm communicator, const char *folder);
void instance_run(instance *own, mumps_job job);

// What this rank is expected to need for the factorisation, once the matrix is analysed.
double instance_bytes(const instance *own);

// MUMPS gives large counts as negative millions.
static inline double mumps_count(int given) { return given < 0 ? -1e6 * given : given; }

#endif
