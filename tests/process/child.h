// Child processes, each of which is killed if it hangs.
#ifndef TESTS_PROCESS_CHILD_H
#define TESTS_PROCESS_CHILD_H

#include <sched.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

// Whether the claim holds in a child of fork.
bool child_confirms(bool (*claim)(void *data), void *data);

typedef struct {
    const char *program, *arguments; // split at spaces, as are the next
    const char *environment;         // NAME=value, added to the tests' own
    const cpu_set_t *processors;
    int resource;
    long limit; // on the resource, in kB, or 0
} launch;

// Both of its streams go to the descriptor `output`.
pid_t child_start(const launch *how, int output);
// Its exit status, or 128 + its signal.
int child_wait(pid_t child);

typedef struct {
    int status;
    char printed[1024];
} outcome;

outcome child_run(const launch *how);

// The processors of the tests, and a set of only the last. Skips the test unless they differ.
void child_need_processors(cpu_set_t *all, cpu_set_t *last);
// Ways to have OpenMP bind the first thread to one place, and NULL past the last. In all but the
// first, a place is one processor.
const char *child_binding(int index, const cpu_set_t *all);

#endif
