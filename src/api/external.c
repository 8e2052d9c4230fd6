#include "api/handle.h"

#include "abi/sized.h"
#include "base/spare.h"

// A smaller factor takes a megabyte, and solves in less time than a message travels.
enum { DEFAULT_LEAST_VERTICES = 1000 };

ABI_ENDS_WITH(solver_external, invert);

static bool set_external(solver_handle *s, const solver_external *given) {
    solver_external e = {0};
    if (given && !copy_sized(&s->ctx, given, &e, sizeof e, "external")) {
        return false;
    }
    if (given && !(e.analyse && e.release && e.compute && e.solve && e.invert)) {
        return FAIL(&s->ctx, SOLVER_BAD_ARGUMENT,
                    "external: it needs all of analyse, release, compute, solve and invert");
    }
    e.least_vertices = e.least_vertices ? e.least_vertices : DEFAULT_LEAST_VERTICES;
    grouping_drop_factors(&s->w);
    s->external = e;
    return true;
}

solver_error solver_set_external(solver_handle *solver, const solver_external *external) {
    return API_CALL(solver, set_external(solver, external));
}

void solver_spare_memory(double *of_machine, double *of_process) {
    const spare_bytes spare = spare_measure();
    if (of_machine) {
        *of_machine = spare.of_machine;
    }
    if (of_process) {
        *of_process = spare.of_process;
    }
}
