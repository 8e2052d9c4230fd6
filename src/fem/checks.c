// Errors, and the checks that the handle's functions share.
#include "fem/handle.h"

#include "abi/sized.h"
#include <limits.h>
#include <stdarg.h>

ABI_ENDS_WITH(condense_fem_material, plain);
ABI_ENDS_WITH(condense_fem_solid, fibres);
ABI_ENDS_WITH(condense_fem_pressure, thickness);
ABI_ENDS_WITH(condense_fem_bars, density);
ABI_ENDS_WITH(condense_fem_springs, lengths);
ABI_ENDS_WITH(condense_fem_obstacle, friction);
ABI_ENDS_WITH(condense_fem_edit, kinds);

static const double MOST_MASS = 1e290;

solver_error fem_fail(condense_fem *fem, solver_error error, const char *format, ...) {
    if (!fem) {
        return error;
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fem->message, sizeof fem->message, format, arguments);
    va_end(arguments);
    return error;
}

solver_error fem_out_of_memory(condense_fem *fem) {
    return fem_fail(fem, SOLVER_NO_MEMORY, "out of memory");
}

solver_error fem_relay(condense_fem *fem, const solver_handle *solver, solver_error error) {
    return error ? fem_fail(fem, error, "%s", solver_message(solver)) : SOLVER_OK;
}

bool fem_is_positive(double value) { return value > 0 && isfinite(value); }

bool fem_is_non_negative(double value) { return value >= 0 && isfinite(value); }

solver_error fem_read_struct(condense_fem *fem, const char *name, const void *given, void *copy,
                             size_t size) {
    abi_fault fault;
    const bool read = abi_read(given, copy, size, name, &fault);
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    return read ? SOLVER_OK : fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s", fault.text);
}

solver_error fem_check_attached(condense_fem *fem) {
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    return fem->solver ? SOLVER_OK
                       : fem_fail(fem, SOLVER_BAD_ARGUMENT,
                                  "an edit needs a solver: call condense_fem_attach first, in "
                                  "place of condense_fem_install");
}

solver_error fem_check_stencil(condense_fem *fem, const char *kind, int element, int arity,
                               const int *stencil) {
    for (int a = 0; a < arity; a++) {
        if (stencil[a] < 0 || stencil[a] >= fem->vertex_count) {
            return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                            "%s %d: vertex %d is out of range: there are %d vertices", kind,
                            element, stencil[a], fem->vertex_count);
        }
        for (int b = 0; b < a; b++) {
            if (stencil[a] == stencil[b]) {
                return fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s %d names vertex %d twice", kind,
                                element, stencil[a]);
            }
        }
    }
    return SOLVER_OK;
}

solver_error fem_check_count(condense_fem *fem, const char *kind, long long count) {
    return count >= 0 && count <= INT_MAX
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_BAD_ARGUMENT, "the %s count is %lld", kind, count);
}

solver_error fem_check_stencils(condense_fem *fem, const char *kind, long long count, int arity,
                                const int *stencils) {
    if (count > 0 && !stencils) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "the %s count is %lld, but the vertices are NULL",
                        kind, count);
    }
    solver_error error = fem_check_count(fem, kind, count);
    for (int e = 0; e < count && !error; e++) {
        error = fem_check_stencil(fem, kind, e, arity, stencils + (size_t)e * arity);
    }
    return error;
}

solver_error fem_check_mass(condense_fem *fem, const char *kind, int index, double mass) {
    return mass >= 0 && mass <= MOST_MASS
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_BAD_ARGUMENT,
                          "%s %d: the mass is %g; it must be from 0 to %g", kind, index, mass,
                          MOST_MASS);
}
