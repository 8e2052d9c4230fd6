#include "input/contacts.h"

#include "abi/sized.h"
#include <math.h>

ABI_ENDS_WITH(solver_contact, form);

enum { MOST_CONTACTS = 1 << 26 };
static const double UNIT_ERROR = 1e-5; // of a normal's squared length, as in single precision

static const char *fault_of_numbers(const solver_contact *c, int dimension) {
    double square = 0, sum = c->gap + c->friction + c->slack;
    for (int axis = 0; axis < dimension; axis++) {
        square += c->normal[axis] * c->normal[axis];
        sum += c->normal[axis] + c->shift[axis] + c->force[axis];
    }
    for (size_t a = 0; a < c->count; a++) {
        sum += c->weights[a];
    }
    return !isfinite(sum)                  ? "it has a number that is not finite"
           : fabs(square - 1) > UNIT_ERROR ? "its normal's length is not 1"
           : c->friction < 0               ? "its friction is negative"
           : c->slack < 0                  ? "its slack is negative"
                                           : NULL;
}

static const char *fault_of(const context *ctx, const solver_contact *c) {
    if (c->count < 1 || c->count > SOLVER_CONTACT_ARITY) {
        return "its count of vertices is not from 1 to SOLVER_CONTACT_ARITY";
    }
    for (size_t a = 0; a < c->count; a++) {
        if (c->vertices[a] < 0 || c->vertices[a] >= ctx->vertex_count) {
            return "a vertex is out of range";
        }
        for (size_t b = 0; b < a; b++) {
            if (c->vertices[a] == c->vertices[b]) {
                return "a vertex comes twice";
            }
        }
    }
    const size_t d = ctx->dimension;
    if (c->split > 0 && (c->split >= d || c->count != d + 1)) {
        return "its split is not that of a point and a face, or of two edges";
    }
    return fault_of_numbers(c, ctx->dimension);
}

// The host's structs are as long as its first says.
static const char *read_contact(const solver_contact *given, size_t index, solver_contact *own,
                                abi_fault *fault) {
    const char *from = index ? (const char *)given + index * given->size : (const char *)given;
    if (!abi_read(from, own, sizeof *own, "the struct", fault)) {
        return fault->text;
    }
    return own->size == given->size ? NULL : "its size is not the first one's";
}

static bool refuse(context *ctx, int id, size_t index, const char *cause) {
    return id < 0 ? FAIL(ctx, SOLVER_BAD_ARGUMENT, "contact %zu: %s", index, cause)
                  : FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d, contact %zu: %s", id, index, cause);
}

bool contact_list_assign(context *ctx, contact_list *list, int id, size_t count,
                         const solver_contact *given) {
    abi_fault fault;
    solver_contact own;
    if (count > MOST_CONTACTS) {
        return FAIL(ctx, SOLVER_TOO_LARGE, "%zu contacts are past the limit of %d", count,
                    MOST_CONTACTS);
    }
    for (size_t k = 0; k < count; k++) {
        const char *cause = read_contact(given, k, &own, &fault);
        cause = cause ? cause : fault_of(ctx, &own);
        if (cause) {
            return refuse(ctx, id, k, cause);
        }
    }
    if (!LIST_RESERVE(ctx, *list, (int)count)) {
        return false;
    }
    for (size_t k = 0; k < count; k++) {
        read_contact(given, k, &own, &fault);
        own.size = sizeof own;
        list->at[k] = own;
    }
    list->count = (int)count;
    return true;
}

double contact_gap_at(const solver_contact *c, int dimension, const double *start,
                      const double *x) {
    double gap = c->gap;
    for (int axis = 0; axis < dimension; axis++) {
        double move = -c->shift[axis];
        for (size_t a = 0; a < c->count; a++) {
            const size_t k = (size_t)dimension * c->vertices[a] + axis;
            move += c->weights[a] * (x[k] - start[k]);
        }
        gap += c->normal[axis] * move;
    }
    return gap;
}
