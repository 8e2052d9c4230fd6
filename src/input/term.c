#include "input/term.h"

enum { MAX_PARAMETERS = 1024, MAX_CORNERS = 1 << 30 };

static bool check_shape(context *ctx, int id, const solver_term *host) {
    const unsigned known = SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_PACKED | SOLVER_TERM_NEEDS_START |
                           SOLVER_TERM_RELATIVE | SOLVER_TERM_WHOLE | SOLVER_TERM_GUIDE |
                           SOLVER_TERM_GUIDED | SOLVER_TERM_ANCHORED;
    const unsigned exclusive = SOLVER_TERM_PACKED | SOLVER_TERM_WHOLE;
    if (host->arity < 1 || host->arity > SOLVER_MAX_ARITY) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d: arity is %d, but must be from 1 to %d", id,
                    host->arity, SOLVER_MAX_ARITY);
    }
    if (host->parameter_count < 0 || host->parameter_count > MAX_PARAMETERS) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                    "term %d: parameter_count is %d, but must be from 0 to %d", id,
                    host->parameter_count, MAX_PARAMETERS);
    }
    if (host->count > MAX_CORNERS / host->arity) {
        return FAIL(ctx, SOLVER_TOO_LARGE, "term %d: %d elements are past the limit of %d", id,
                    host->count, MAX_CORNERS / host->arity);
    }
    if (host->flags & SOLVER_TERM_ANCHORED &&
        host->parameter_count < host->arity * ctx->dimension) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d: it has too few parameters for anchors", id);
    }
    const char *fault = host->count < 0                                     ? "count is negative"
                        : !host->evaluate && (host->count || !host->update) ? "evaluate is NULL"
                        : host->flags & ~known                   ? "flags has an unknown bit"
                        : (host->flags & exclusive) == exclusive ? "a whole term cannot be packed"
                        : host->count && !host->stencils         ? "stencils is NULL"
                        : host->count && host->parameter_count && !host->parameters
                            ? "parameters is NULL"
                            : NULL;
    return !fault || FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d: %s", id, fault);
}

static bool check_stencil(context *ctx, int id, int element, int arity, const int *stencil) {
    for (int a = 0; a < arity; a++) {
        if (stencil[a] < 0 || stencil[a] >= ctx->vertex_count) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                        "term %d, element %d: vertex %d is out of range (there are %d)", id,
                        element, stencil[a], ctx->vertex_count);
        }
        for (int b = 0; b < a; b++) {
            if (stencil[a] == stencil[b]) {
                return FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d, element %d: vertex %d comes twice",
                            id, element, stencil[a]);
            }
        }
    }
    return true;
}

static void copy_elements(input_term *t, int first, int count, const int *stencils,
                          const double *parameters) {
    const size_t arity = t->host.arity, width = t->host.parameter_count;
    if (count > 0 && stencils) {
        memcpy(t->stencils + first * arity, stencils, count * arity * sizeof *stencils);
    }
    if (count > 0 && parameters) {
        memcpy(t->parameters + first * width, parameters, count * width * sizeof *parameters);
    }
}

// Gives `t` arrays for `host`, and copies its elements.
static bool reallocate(context *ctx, input_term *t, const solver_term *host, int capacity) {
    input_term next = *t;
    next.memory = (arena){0};
    TAKE(ctx, &next.memory, next.stencils, (size_t)capacity * host->arity);
    TAKE(ctx, &next.memory, next.parameters, (size_t)capacity * host->parameter_count);
    if (next.memory.failed) {
        arena_clear(ctx, &next.memory);
        return false;
    }
    next.capacity = capacity;
    next.host = *host;
    next.host.stencils = next.stencils;
    next.host.parameters = next.parameters;
    copy_elements(&next, 0, host->count, host->stencils, host->parameters);
    arena_clear(ctx, &t->memory);
    *t = next;
    return true;
}

bool input_term_check(context *ctx, int id, const solver_term *host) {
    bool ok = check_shape(ctx, id, host);
    for (int e = 0; ok && e < host->count; e++) {
        ok = check_stencil(ctx, id, e, host->arity, host->stencils + e * host->arity);
    }
    return ok;
}

bool input_term_assign(context *ctx, input_term *t, const solver_term *host) {
    if (!input_term_check(ctx, t->id, host)) {
        return false;
    }
    const bool exists = t->memory.newest != NULL,
               same_arity = exists && host->arity == t->host.arity;
    const size_t stencil_bytes = (size_t)host->count * host->arity * sizeof(int);
    const bool same_stencils =
        same_arity && host->count == t->host.count &&
        (!host->count || memcmp(host->stencils, t->stencils, stencil_bytes) == 0);
    if (same_arity && host->count <= t->capacity &&
        host->parameter_count == t->host.parameter_count) {
        t->host = *host;
        t->host.stencils = t->stencils;
        t->host.parameters = t->parameters;
        copy_elements(t, 0, host->count, host->stencils, host->parameters);
    } else if (!reallocate(ctx, t, host, term_capacity(host->count, exists || host->update))) {
        return false;
    }
    t->wiring_version += !same_stencils;
    t->data_version++;
    t->touched.count = 0;
    return true;
}

static bool append(context *ctx, input_term *t, const solver_edit *edit) {
    solver_term added = t->host;
    added.count = edit->count;
    added.stencils = edit->stencils;
    added.parameters = edit->parameters;
    if (!check_shape(ctx, t->id, &added)) {
        return false;
    }
    const int first = t->host.count;
    added.count += first;
    if (!check_shape(ctx, t->id, edit->count > 0 ? &added : &t->host)) {
        return false;
    }
    for (int k = 0; k < edit->count; k++) {
        if (!check_stencil(ctx, t->id, first + k, added.arity, edit->stencils + k * added.arity)) {
            return false;
        }
    }
    if (added.count > t->capacity &&
        !reallocate(ctx, t, &t->host, term_capacity(added.count, true))) {
        return false;
    }
    copy_elements(t, first, edit->count, edit->stencils, edit->parameters);
    t->host.count = added.count;
    t->wiring_version += edit->count > 0;
    return true;
}

static bool check_chosen(context *ctx, const input_term *t, const solver_edit *edit) {
    for (int k = 0; k < edit->count; k++) {
        const int e = edit->elements[k], arity = t->host.arity;
        if (e < 0 || e >= t->host.count) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                        "term %d: element %d is out of range (there are %d)", t->id, e,
                        t->host.count);
        }
        if (!input_term_has(t, e)) {
            return FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d: element %d has been removed", t->id, e);
        }
        if (!edit->remove && edit->stencils &&
            !check_stencil(ctx, t->id, e, arity, edit->stencils + k * arity)) {
            return false;
        }
    }
    return true;
}

bool input_term_edit(context *ctx, input_term *t, const solver_edit *edit) {
    const size_t arity = t->host.arity, width = t->host.parameter_count;
    if (edit->count < 0 || (edit->remove && edit->count > 0 && !edit->elements)) {
        return FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d: %s", t->id,
                    edit->count < 0 ? "the edit's count is negative"
                                    : "the elements to remove are NULL");
    }
    if (!edit->elements) {
        return append(ctx, t, edit);
    }
    // Past this many, it is cheaper to take all the parameters afresh.
    const bool few = !edit->remove && edit->count <= t->host.count / 4 - t->touched.count;
    if (!check_chosen(ctx, t, edit) ||
        (few && !LIST_RESERVE(ctx, t->touched, t->touched.count + edit->count))) {
        return false;
    }
    for (int k = 0; k < edit->count; k++) {
        const int e = edit->elements[k];
        if (edit->remove) {
            t->stencils[e * arity] = -1;
            continue;
        }
        copy_elements(t, e, 1, edit->stencils ? edit->stencils + k * arity : NULL,
                      edit->parameters ? edit->parameters + k * width : NULL);
        if (few) {
            t->touched.at[t->touched.count++] = e;
        }
    }
    t->wiring_version += edit->count > 0 && (edit->remove || edit->stencils);
    t->data_version += !few && !edit->remove;
    return true;
}

void input_term_release(context *ctx, input_term *t) {
    arena_clear(ctx, &t->call.memory);
    arena_clear(ctx, &t->touched.memory);
    arena_clear(ctx, &t->contacts.memory);
    arena_clear(ctx, &t->memory);
}
