// OpenBLAS, with what it exports but does not declare. A build may lack any of those.
#ifndef LINALG_OPENBLAS_H
#define LINALG_OPENBLAS_H

#include "linalg/openmp.h"
#include <cblas.h>

IF_LOADED int blas_cpu_number;        // the threads that a call uses
IF_LOADED int blas_omp_threads_local; // the same, inside a parallel region
IF_LOADED int blas_server_avail;      // its threads are up; a fork stops them, on both sides
IF_LOADED int blas_thread_init(void);
IF_LOADED void *blas_memory_alloc(int purpose);
IF_LOADED void blas_memory_free(void *buffer);

#endif
