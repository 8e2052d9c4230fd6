// The one way into OpenBLAS. It neither hangs nor leaves the host's settings changed.
#ifndef LINALG_BLAS_H
#define LINALG_BLAS_H

#include "base/context.h"

typedef struct {
    void (*run)(void *data); // calls BLAS, itself or through CHOLMOD; perhaps on another thread
    void *data;
    int threads;  // for BLAS, which gets one where more cannot be had
    size_t bytes; // that `run` allocates before it calls BLAS
} blas_work;

// Fails, without running the work, for want of memory.
bool blas_run(context *ctx, blas_work work);

#endif
