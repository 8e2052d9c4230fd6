#include "process/body.h"

bool body_step(const body *b) {
    solver_status status;
    return solver_step(b->p->solver, 0.01, b->p->x, b->p->v, &status) == SOLVER_OK;
}

bool body_is_as_expected(const body *b) { return identical(b->p->size, b->p->x, b->expected); }

static bool run(const body *b) {
    bool ok = problem_try_open(b->p, b->options) == SOLVER_OK;
    for (int step = 0; step < 2 && ok; step++) {
        ok = body_step(b);
    }
    return ok;
}

bool body_repeats(void *b) { return run(b) && body_is_as_expected(b); }

body body_create(solver_options options) {
    body b = {.p = problem_cube(3, 7, rubber(1e6)), .options = options};
    b.options.max_iterations = 2;
    b.p->gravity[0] = 9.81;
    problem_pin_side(b.p, 2, 0, ALL_AXES);
    assert_true(run(&b));
    b.expected = copy_of(b.p->size, b.p->x);
    expect(distance(b.p->size, b.expected, b.p->rest) > 0);
    return b;
}
