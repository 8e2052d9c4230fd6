#include "api/handle.h"

#include "abi/sized.h"

bool check_present(context *ctx, const void *pointer, const char *name) {
    return pointer || FAIL(ctx, SOLVER_BAD_ARGUMENT, "%s is NULL", name);
}

bool check_numbers(context *ctx, const double *values, int count, int width, const char *name,
                   const char *thing) {
    if (!check_present(ctx, values, name)) {
        return false;
    }
    const size_t length = (size_t)count * width;
    uint64_t carries = 0; // into the top bit, from an exponent of all ones; this loop vectorises
    for (size_t k = 0; k < length; k++) {
        uint64_t bits;
        memcpy(&bits, &values[k], sizeof bits);
        carries |= (bits & INT64_MAX) + ((uint64_t)1 << 52);
    }
    for (size_t k = 0; carries >> 63 && k < length; k++) {
        if (!isfinite(values[k])) {
            return FAIL(ctx, SOLVER_NOT_FINITE, "%s: %s %zu has the value %g", name, thing,
                        k / width, values[k]);
        }
    }
    return true;
}

bool check_vector(context *ctx, const double *values, const char *name) {
    return check_numbers(ctx, values, ctx->vertex_count, ctx->dimension, name, "vertex");
}

bool check_time_step(context *ctx, double h, bool may_be_static) {
    return (h >= 1e-100 && h <= 1e100) || (h == 0 && may_be_static) ||
           FAIL(ctx, isfinite(h) ? SOLVER_BAD_ARGUMENT : SOLVER_NOT_FINITE,
                "the time step is %g, but must be from 1e-100 to 1e100%s", h,
                may_be_static ? ", or 0 for statics" : "");
}

bool copy_sized(context *ctx, const void *from, void *to, size_t size, const char *name) {
    abi_fault fault;
    return abi_read(from, to, size, name, &fault) ||
           FAIL(ctx, SOLVER_BAD_ARGUMENT, "%s", fault.text);
}
