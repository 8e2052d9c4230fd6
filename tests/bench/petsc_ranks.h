// PETSc's linear solver on all MPI ranks, under an SNES on rank 0. As with the library's own
// distributed factor, rank 0 evaluates and assembles, and sends the others their rows.
#ifndef BENCH_PETSC_RANKS_H
#define BENCH_PETSC_RANKS_H

#include "peers.h"
#include <petscksp.h>

// On every rank. The others return once rank 0 has called petsc_ranks_stop.
void petsc_ranks_start(const peer *solver);
void petsc_ranks_stop(void);
// Makes rank 0's KSP pass its systems on, with its tolerance.
void petsc_ranks_share_out(KSP ksp);

#endif
