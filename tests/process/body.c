#include "process/body.h"

#include <dlfcn.h>

bool body_step(const body *b) {
    solver_status status;
    return solver_step(b->p->solver, 0.01, b->p->x, b->p->v, &status) == SOLVER_OK;
}

// Later OpenBLAS on LLVM's OpenMP cannot use threads in a child.
static bool has_lost_blas_threads(const body *b) {
    return b->options.blas_threads > 1 && getpid() != b->maker &&
           dlsym(RTLD_DEFAULT, "kmp_get_blocktime") &&
           dlsym(RTLD_DEFAULT, "blas_omp_threads_local");
}

bool body_is_as_expected(const body *b) {
    return has_lost_blas_threads(b) ? distance(b->p->size, b->p->x, b->expected) < 1e-12
                                    : identical(b->p->size, b->p->x, b->expected);
}

static bool run(const body *b) {
    bool ok = problem_try_open(b->p, b->options) == SOLVER_OK;
    for (int step = 0; step < 2 && ok; step++) {
        ok = body_step(b);
    }
    return ok;
}

bool body_repeats(void *b) { return run(b) && body_is_as_expected(b); }

static body cube_of(int cells, solver_options options) {
    body b = {.p = problem_cube(3, cells, rubber(1e6)), .options = options, .maker = getpid()};
    b.options.max_iterations = 2;
    b.p->gravity[0] = 9.81;
    problem_pin_side(b.p, 2, 0, ALL_AXES);
    assert_true(run(&b));
    b.expected = copy_of(b.p->size, b.p->x);
    expect(distance(b.p->size, b.expected, b.p->rest) > 0);
    return b;
}

body body_create(solver_options options) { return cube_of(7, options); }
body body_create_large(solver_options options) { return cube_of(10, options); }
