// What must hold with any external factor, against dense algebra or the solver's own factors.
#ifndef TESTS_CORE_EXTERNAL_CLAIMS_H
#define TESTS_CORE_EXTERNAL_CLAIMS_H

#include "core/problem.h"
#include <condense/external.h>

typedef struct {
    void (*install)(problem *p, size_t least_vertices);
    size_t (*factorizations)(void); // so far
} external_fixture;

// Returns the number that failed.
int run_external_claims(external_fixture fixture);

// Three blocks, of 36, 36 and 18 vertices, that hang from a wall.
problem *problem_three_blocks(void);
// A beam that is about to sag onto a floor with friction.
problem *problem_beam_over_floor(void);

#endif
