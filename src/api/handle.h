// The handle, and the checks that its functions share.
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "adjoint/reverse.h"

typedef struct {
    double force[3];
    int vertex;
} pin_reaction;

struct solver_handle {
    world w;
    context ctx;
    arena memory;
    atomic_flag allocator_busy;
    solver_external external;
    bool has_hessian; // the islands hold one, from the latest call
    // Of the latest solve that succeeded.
    solver_stats stats;
    LIST(pin_reaction) reactions;
    tape record;
    reversal reversed;
};

// The body of a public function: `work` is an expression that is false after a failure.
#define API_READ(solver, work)                                                                     \
    (!(solver) ? SOLVER_BAD_ARGUMENT : (work) ? SOLVER_OK : (solver)->ctx.error)
// The same for one after which the islands' Hessian may no longer be the host's.
#define API_CALL(solver, work) API_READ(solver, ((solver)->has_hessian = false, (work)))

// After a solve that has succeeded.
void results_keep(solver_handle *s);

bool check_present(context *ctx, const void *pointer, const char *name);
// One with `width` numbers for each of `count` things, called `thing` in a message.
bool check_numbers(context *ctx, const double *values, int count, int width, const char *name,
                   const char *thing);
bool check_vector(context *ctx, const double *values, const char *name);
bool check_time_step(context *ctx, double h, bool may_be_static);

// Copies a struct that starts with its size. What an older host's lacks is zero, and what a newer
// host's has beyond `size` must be zero.
bool copy_sized(context *ctx, const void *from, void *to, size_t size, const char *name);

#endif
