// A cube whose factor has blocks large enough for OpenBLAS to share among threads.
#ifndef TESTS_PROCESS_BODY_H
#define TESTS_PROCESS_BODY_H

#include "core/problem.h"
#include <unistd.h>

typedef struct {
    problem *p;
    solver_options options;
    const double *expected; // after two steps from rest, taken alone in this process
    pid_t maker;
} body;

body body_create(solver_options options);
// Large enough for every kind of call to be shared.
body body_create_large(solver_options options);

// These record no failure, so any thread or child may call them.
bool body_step(const body *b);
bool body_is_as_expected(const body *b);
// Takes the two steps with a new handle.
bool body_repeats(void *b);

#endif
