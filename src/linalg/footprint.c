// The counts are lower bounds, so that nothing is refused that could run.
#include "linalg/footprint.h"

#include "base/spare.h"

// Less is not worth a look at the limits, and a failed allocation reports it.
static const double least_checked_bytes = 16e6;

// CHOLMOD keeps each supernode as a rectangle, and the matrix with an index for each entry.
static double bytes_in_doubles(const symbolic *s) {
    double blocks = 2.0 * s->entry_start[s->size] - s->size;
    for (const supernode *node = s->supernodes; node < s->supernodes + s->supernode_count; node++) {
        blocks += (double)node->width * node->height;
    }
    return sizeof(double) * blocks * s->dimension * s->dimension;
}

static double front_bytes(const symbolic *s, int k) {
    const double rows = s->dimension * s->supernodes[k].height;
    return sizeof(float) * rows * rows / 2;
}

// A front waits until its parent is done, so those that wait form a stack.
static double bytes_of_fronts(const symbolic *s, int *stack) {
    double waiting = 0, most = 0;
    for (int k = 0, height = 0; k < s->supernode_count; k++) {
        waiting += front_bytes(s, k);
        most = MAX(most, waiting);
        for (int child = 0; child < s->supernodes[k].child_count; child++) {
            waiting -= front_bytes(s, stack[--height]);
        }
        stack[height] = k;
        height += s->supernodes[k].parent >= 0;
        waiting -= s->supernodes[k].parent >= 0 ? 0 : front_bytes(s, k);
    }
    return most;
}

static bool count_packed_bytes(context *ctx, const symbolic *s, double *bytes) {
    arena scratch = {0};
    int *stack;
    if (!TAKE(ctx, &scratch, stack, s->supernode_count)) {
        return false;
    }
    *bytes = sizeof(int16_t) * s->nonzeros + bytes_of_fronts(s, stack);
    arena_clear(ctx, &scratch);
    return true;
}

bool footprint_check(context *ctx, const symbolic *s, bool packs) {
    // A host's allocator may draw on memory that the process has already.
    if (ctx->host.allocate || sizeof(double) * s->nonzeros < least_checked_bytes) {
        return true;
    }
    double needed = packs ? 0 : bytes_in_doubles(s);
    if (packs && !count_packed_bytes(ctx, s, &needed)) {
        return false;
    }
    const spare_bytes spare = spare_measure();
    const bool limited = spare.of_process < spare.of_machine;
    const double left = limited ? spare.of_process : spare.of_machine;
    return needed <= left ||
           FAIL(ctx, SOLVER_NO_MEMORY,
                "no room for the factor of %d vertices: it needs at least %.3g GB of memory, and "
                "%s %.3g GB; condense-mpi and condense/mpi.h spread a factor over several machines",
                s->size, 1e-9 * needed,
                limited ? "the process's limits leave" : "this machine can spare", 1e-9 * left);
}
