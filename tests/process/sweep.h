// A program under one limit on its memory after another.
#ifndef TESTS_PROCESS_SWEEP_H
#define TESTS_PROCESS_SWEEP_H

#include "process/child.h"

enum { MB = 1024, BLAS_BUFFER = 128 * MB }; // limits are in kB

// Expects status 3 and the words "no memory", or else success and `answer`, unless that is NULL.
// Returns whether it succeeded.
bool sweep_try(launch how, long limit, const char *answer);

// Tries limits from `least` up, and most closely where it begins to succeed. It must by `enough`.
void sweep(launch how, long least, long enough, const char *answer);

#endif
