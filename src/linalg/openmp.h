// The calling thread's OpenMP settings, for the length of a call into CHOLMOD or OpenBLAS. Where
// neither brought a runtime, these do nothing.
#ifndef LINALG_OPENMP_H
#define LINALG_OPENMP_H

#include <stdbool.h>

// A name that another library may or may not offer. Its address is NULL where it does not.
#define IF_LOADED extern __attribute__((weak, visibility("default")))

typedef struct {
    int threads, levels;
} openmp_settings;

// Until openmp_restore, a parallel region asks for one thread and gets one.
openmp_settings openmp_serialize(void);
void openmp_restore(openmp_settings hosts);

bool openmp_in_region(void);
bool openmp_is_llvms(void);

// For a thread of the library's own: a region then gets every thread that it asks for, up to the
// number returned, which is at most `threads`.
int openmp_guarantee_team(int threads);

#endif
