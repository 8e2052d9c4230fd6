#include "petsc_ranks.h"

#include "bench.h"
#include "petsc_matrix.h"

#include <unistd.h>

typedef enum { CREATE, FILL, SOLVE, STOP } operation;

// An array of rank 0's, and the run of it that each rank has.
typedef struct {
    int *firsts, *counts;
} split;

// Rows and columns are those of blocks of `width` scalars.
static struct {
    const peer *solver;
    int rank, size;
    KSP outer, ksp;
    Mat whole, A; // the first is rank 0's
    int dimension, width, first_row, rows, fills;
    PetscInt *starts, *columns; // of this rank's rows
    split of_values, of_vectors;
    Vec b, x;
} shared;

static split split_by(int count) {
    const split s = {bench_allocate(shared.size, sizeof(int)),
                     bench_allocate(shared.size, sizeof(int))};
    MPI_Allgather(&count, 1, MPI_INT, s.counts, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 1; rank < shared.size; rank++) {
        s.firsts[rank] = s.firsts[rank - 1] + s.counts[rank - 1];
    }
    return s;
}

static void scatter(split s, MPI_Datatype type, const void *from, void *to) {
    MPI_Scatterv(from, s.counts, s.firsts, type, to, s.counts[shared.rank], type, 0,
                 MPI_COMM_WORLD);
}

static void scatter_vector(Vec from, Vec to) {
    const double *whole = NULL;
    double *own;
    REQUIRE((from && VecGetArrayRead(from, &whole)) || VecGetArrayWrite(to, &own));
    scatter(shared.of_vectors, MPI_DOUBLE, whole, own);
    REQUIRE((from && VecRestoreArrayRead(from, &whole)) || VecRestoreArrayWrite(to, &own));
}

static bool uses_multigrid(void) { return shared.solver->traits & PEER_MULTIGRID; }

// The vertices are numbered by halving space, so equal runs of them are compact parts.
static void deal_rows(void) {
    const PetscInt *starts = NULL, *columns = NULL;
    PetscInt sizes[2] = {0}; // the dimension, and the rows
    PetscBool listed;
    if (shared.rank == 0) {
        REQUIRE(MatGetBlockSize(shared.whole, &sizes[0]));
        REQUIRE(MatGetRowIJ(shared.whole, 0, PETSC_FALSE, !uses_multigrid(), &sizes[1], &starts,
                            &columns, &listed));
    }
    MPI_Bcast(sizes, 2, MPI_INT, 0, MPI_COMM_WORLD);
    shared.dimension = sizes[0];
    shared.width = uses_multigrid() ? 1 : shared.dimension;
    const int per_vertex = shared.dimension / shared.width;
    const int64_t vertices = sizes[1] / per_vertex;
    shared.first_row = per_vertex * (int)(vertices * shared.rank / shared.size);
    shared.rows = per_vertex * (int)(vertices * (shared.rank + 1) / shared.size) - shared.first_row;

    PetscInt first = 0;
    shared.starts = bench_allocate(shared.rows + 1, sizeof *starts);
    scatter(split_by(shared.rows), MPI_INT, starts ? starts + 1 : NULL, shared.starts + 1);
    MPI_Exscan(shared.starts + shared.rows, &first, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    for (int row = 1; shared.rank > 0 && row <= shared.rows; row++) {
        shared.starts[row] -= first;
    }
    const int blocks = shared.starts[shared.rows];
    shared.columns = bench_allocate(blocks, sizeof *columns);
    scatter(split_by(blocks), MPI_INT, columns, shared.columns);
    shared.of_values = split_by(blocks * shared.width * shared.width);
    shared.of_vectors = split_by(shared.rows * shared.width);
}

static void deal_rigid_motions(void) {
    const int count = shared.dimension * (shared.dimension + 1) / 2;
    MatNullSpace rigid;
    const Vec *whole = NULL;
    Vec *own;
    if (shared.rank == 0) {
        REQUIRE(MatGetNearNullSpace(shared.whole, &rigid) ||
                MatNullSpaceGetVecs(rigid, NULL, NULL, &whole));
    }
    REQUIRE(VecDuplicateVecs(shared.x, count, &own));
    for (int k = 0; k < count; k++) {
        scatter_vector(whole ? whole[k] : NULL, own[k]);
    }
    REQUIRE(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, count, own, &rigid) ||
            MatSetNearNullSpace(shared.A, rigid));
}

static void create(void) {
    deal_rows();
    const int size = shared.rows * shared.width;
    REQUIRE(MatCreate(PETSC_COMM_WORLD, &shared.A));
    REQUIRE(MatSetSizes(shared.A, size, size, PETSC_DETERMINE, PETSC_DETERMINE));
    REQUIRE(MatSetBlockSize(shared.A, shared.dimension));
    REQUIRE(MatSetType(shared.A, uses_multigrid() ? MATAIJ : MATSBAIJ));
    // Only the one for the matrix's type has an effect.
    REQUIRE(MatSeqAIJSetPreallocationCSR(shared.A, shared.starts, shared.columns, NULL) ||
            MatMPIAIJSetPreallocationCSR(shared.A, shared.starts, shared.columns, NULL));
    REQUIRE(MatSeqSBAIJSetPreallocationCSR(shared.A, shared.width, shared.starts, shared.columns,
                                           NULL) ||
            MatMPISBAIJSetPreallocationCSR(shared.A, shared.width, shared.starts, shared.columns,
                                           NULL));
    REQUIRE(MatSetOption(shared.A, MAT_ROW_ORIENTED, uses_multigrid()) ||
            MatSetOption(shared.A, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
    REQUIRE(MatSetOption(shared.A, MAT_SPD, PETSC_TRUE) ||
            MatSetOption(shared.A, MAT_SPD_ETERNAL, PETSC_TRUE));
    REQUIRE(MatCreateVecs(shared.A, &shared.x, &shared.b));
    if (uses_multigrid()) {
        deal_rigid_motions();
    }
    REQUIRE(PetscOptionsInsertString(NULL, shared.solver->snes));
    REQUIRE(KSPCreate(PETSC_COMM_WORLD, &shared.ksp) ||
            KSPSetOperators(shared.ksp, shared.A, shared.A) || KSPSetFromOptions(shared.ksp));
}

static void fill(void) {
    double *whole = NULL, *own = bench_allocate(shared.of_values.counts[shared.rank], sizeof *own);
    if (shared.rank == 0) {
        REQUIRE((uses_multigrid() ? MatSeqAIJGetArray : MatSeqSBAIJGetArray)(shared.whole, &whole));
    }
    scatter(shared.of_values, MPI_DOUBLE, whole, own);
    for (int k = 0; k < shared.rows; k++) {
        const PetscInt row = shared.first_row + k, first = shared.starts[k];
        REQUIRE((uses_multigrid() ? MatSetValues : MatSetValuesBlocked)(
            shared.A, 1, &row, shared.starts[k + 1] - first, shared.columns + first,
            own + (size_t)first * shared.width * shared.width, INSERT_VALUES));
    }
    free(own);
    REQUIRE(MatAssemblyBegin(shared.A, MAT_FINAL_ASSEMBLY) ||
            MatAssemblyEnd(shared.A, MAT_FINAL_ASSEMBLY));
    const bool lags = shared.fills++ % MAX(1, shared.solver->factor_lag) != 0;
    REQUIRE(KSPSetReusePreconditioner(shared.ksp, lags) || KSPSetUp(shared.ksp));
}

static void solve(Vec b, Vec x) {
    double tolerance = 0, *whole = NULL;
    const double *own;
    if (x) {
        REQUIRE(KSPGetTolerances(shared.outer, &tolerance, NULL, NULL, NULL) ||
                VecGetArrayWrite(x, &whole));
    }
    MPI_Bcast(&tolerance, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    scatter_vector(b, shared.b);
    REQUIRE(KSPSetTolerances(shared.ksp, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    REQUIRE(KSPSolve(shared.ksp, shared.b, shared.x) || VecGetArrayRead(shared.x, &own));
    MPI_Gatherv(own, shared.of_vectors.counts[shared.rank], MPI_DOUBLE, whole,
                shared.of_vectors.counts, shared.of_vectors.firsts, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    REQUIRE(VecRestoreArrayRead(shared.x, &own) || (x && VecRestoreArrayWrite(x, &whole)));
}

// Rank 0 chooses the operation. The others sleep meanwhile, and leave its threads the processors.
static bool run_together(operation chosen, Vec b, Vec x) {
    MPI_Request request;
    MPI_Ibcast(&chosen, sizeof chosen, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    for (int done = shared.rank == 0; !done; usleep(done ? 0 : 100)) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (chosen == CREATE) {
        create();
    } else if (chosen == FILL) {
        fill();
    } else if (chosen == SOLVE) {
        solve(b, x);
    }
    return chosen != STOP;
}

static PetscErrorCode set_up(PC pc) {
    if (!shared.whole) {
        REQUIRE(PCGetOperators(pc, &shared.whole, NULL));
        run_together(CREATE, NULL, NULL);
    }
    return !run_together(FILL, NULL, NULL);
}

static PetscErrorCode apply(PC pc, Vec b, Vec x) {
    (void)pc;
    return !run_together(SOLVE, b, x);
}

void petsc_ranks_share_out(KSP ksp) {
    PC pc;
    shared.outer = ksp;
    REQUIRE(KSPSetType(ksp, KSPPREONLY) || KSPSetNormType(ksp, KSP_NORM_NONE));
    REQUIRE(KSPGetPC(ksp, &pc) || PCSetType(pc, PCSHELL));
    REQUIRE(PCShellSetSetUp(pc, set_up) || PCShellSetApply(pc, apply));
}

void petsc_ranks_start(const peer *solver) {
    shared.solver = solver;
    REQUIRE(PetscInitializeNoArguments());
    MPI_Comm_rank(MPI_COMM_WORLD, &shared.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &shared.size);
    while (shared.rank > 0 && run_together(STOP, NULL, NULL)) {
    }
}

void petsc_ranks_stop(void) { run_together(STOP, NULL, NULL); }
