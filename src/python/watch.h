// Lets the interpreter see Ctrl-C during a solve. Taking its lock at every iteration would make the
// solve wait for other threads, so it is asked only now and then.
#ifndef PYTHON_WATCH_H
#define PYTHON_WATCH_H

#include <condense/solver.h>

typedef struct {
    int (*poll)(void); // nonzero cancels the solve
    double next;       // by scene_clock
} python_watch;

// A solver_trace, whose `user` is a python_watch.
int python_watch_iteration(void *user, const solver_stats *stats, const double *x);

#endif
