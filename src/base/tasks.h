// Parallel loops, on the host's task system or on the handle's own threads.
#ifndef BASE_TASKS_H
#define BASE_TASKS_H

#include "base/context.h"
#include <stdatomic.h>

// Sets ctx->workers. Zero threads means every processor that the process may use, within its quota.
bool tasks_start(context *ctx, int threads);
void tasks_stop(context *ctx);

// A worker tends to get the same chunks each time, which keeps its cache warm.
void tasks_run(context *ctx, int chunks, solver_job *job, void *data);

// Chunks start in rising order, so one may wait for an earlier one.
void tasks_run_in_order(context *ctx, int chunks, solver_job *job, void *data);
void tasks_wait_until(atomic_int *counter, int value);
// One turn of a waiting loop. `polls` starts at zero.
void tasks_pause(int *polls);

typedef void part_job(void *data, int part, int begin, int end);
void tasks_over_vertices(context *ctx, part_job *job, void *data);

#endif
