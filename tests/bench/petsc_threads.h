// Gives PETSc's CG the cores that MPI ranks would: its product and its vector operations are shared
// out by rows, on the library's threads. The element kernels can then keep those threads too.
#ifndef BENCH_PETSC_THREADS_H
#define BENCH_PETSC_THREADS_H

#include "base/context.h"
#include <petscksp.h>

// `A` is a block triangle, and the operator of `ksp`. For one solver in a process.
void petsc_share_out(context *ctx, Mat A, KSP ksp);

#endif
