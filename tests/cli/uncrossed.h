// Runs scenes with an independent test for crossings after every step.
#ifndef TESTS_CLI_UNCROSSED_H
#define TESTS_CLI_UNCROSSED_H

#include "cli/harness.h"
#include "scene/simulation.h"

// The obstacles must be planes or spheres.
void uncrossed_assert(const scene_description *scene, int step, const double *x);

typedef void step_check(const scene_simulation *simulation);

// Takes `steps` steps of scene.json, or all for 0. Each must converge, and some must have contacts.
// `check` may be NULL.
void uncrossed_run(int steps, step_check *check);

static inline void uncrossed_write(const json_t *scene) {
    assert_int_equal(json_dump_file(scene, "scene.json", 0), 0);
}

#endif
