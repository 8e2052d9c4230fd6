#include "model/term.h"

enum { MAX_PARAMETERS = 1024, MAX_CORNERS = 1 << 30 };

static bool check_shape(context *ctx, int id, const solver_term *host) {
    const unsigned known = SOLVER_TERM_THREAD_SAFE | SOLVER_TERM_PACKED | SOLVER_TERM_NEEDS_START |
                           SOLVER_TERM_RELATIVE;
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
    const char *fault = host->count < 0                  ? "count is negative"
                        : !host->evaluate                ? "evaluate is NULL"
                        : host->flags & ~known           ? "flags has an unknown bit"
                        : host->count && !host->stencils ? "stencils is NULL"
                        : host->count && host->parameter_count && !host->parameters
                            ? "parameters is NULL"
                            : NULL;
    return !fault || FAIL(ctx, SOLVER_BAD_ARGUMENT, "term %d: %s", id, fault);
}

static bool check_stencils(context *ctx, int id, const solver_term *host) {
    for (int e = 0; e < host->count; e++) {
        const int *stencil = host->stencils + e * host->arity;
        for (int a = 0; a < host->arity; a++) {
            if (stencil[a] < 0 || stencil[a] >= ctx->vertex_count) {
                return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                            "term %d, element %d: vertex %d is out of range (there are %d)", id, e,
                            stencil[a], ctx->vertex_count);
            }
            for (int b = 0; b < a; b++) {
                if (stencil[a] == stencil[b]) {
                    return FAIL(ctx, SOLVER_BAD_ARGUMENT,
                                "term %d, element %d: vertex %d comes twice", id, e, stencil[a]);
                }
            }
        }
    }
    return true;
}

static size_t block_capacity(const context *ctx, int capacity) {
    return MIN(capacity, capacity / SOLVER_LANES + 2 * ctx->parts);
}

bool layout_allocate(context *ctx, arena *memory, const solver_term *host, int capacity,
                     layout *out) {
    const size_t blocks = block_capacity(ctx, capacity);
    TAKE(ctx, memory, out->counts, blocks);
    TAKE(ctx, memory, out->elements, blocks * SOLVER_LANES);
    TAKE(ctx, memory, out->vertices, blocks * SOLVER_LANES * host->arity);
    TAKE(ctx, memory, out->parameters, blocks * SOLVER_LANES * host->parameter_count);
    return !memory->failed;
}

static bool allocate(context *ctx, const solver_term *host, bool growing, term *t) {
    // Terms that change get room to grow, so that most steps allocate nothing.
    const int spare = growing || host->update ? host->count / 2 + 64 : 0;
    const size_t capacity = t->capacity = host->count + spare;
    t->memory = (arena){0};
    TAKE(ctx, &t->memory, t->stencils, capacity * host->arity);
    TAKE(ctx, &t->memory, t->parameters, capacity * host->parameter_count);
    TAKE(ctx, &t->memory, t->slots,
         block_capacity(ctx, t->capacity) * SOLVER_LANES * corner_pairs(host->arity));
    TAKE(ctx, &t->memory, t->order, 2 * capacity);
    TAKE(ctx, &t->memory, t->built_stiffness, capacity);
    TAKE(ctx, &t->memory, t->stiffness, capacity);
    TAKE(ctx, &t->memory, t->remembered, 2 * capacity + 1);
    if (!layout_allocate(ctx, &t->memory, host, t->capacity, &t->blocks)) {
        arena_clear(ctx, &t->memory);
        return false;
    }
    return true;
}

static uint64_t stencil_key(const solver_term *host, int element) {
    uint64_t key = host->arity;
    for (int a = 0; a < host->arity; a++) {
        key = (key ^ key >> 29 ^ (uint64_t)host->stencils[element * host->arity + a] << 8) *
              0x9E3779B97F4A7C15U;
    }
    return key | 1;
}

// Finds the new elements among the old ones, so that the basis still knows which it holds. Returns
// whether any of those is gone.
static bool carry_stiffness(const term *old, const solver_term *host, float *carried) {
    remembered_element *table = old->remembered;
    const size_t size = 2 * (size_t)old->host.count + 1;
    int unclaimed = 0;
    memset(table, 0, size * sizeof *table);
    for (int e = 0; e < old->host.count; e++) {
        const uint64_t key = stencil_key(&old->host, e);
        size_t k = (key >> 20) % size;
        while (table[k].key) {
            k = (k + 1) % size;
        }
        table[k] = (remembered_element){key, old->built_stiffness[e]};
        unclaimed += old->built_stiffness[e] != 0;
    }
    for (int e = 0; e < host->count; e++) {
        const uint64_t key = stencil_key(host, e), claimed = 2;
        size_t k = (key >> 20) % size;
        while (table[k].key && table[k].key != key) {
            k = (k + 1) % size;
        }
        carried[e] = table[k].stiffness;
        unclaimed -= carried[e] != 0;
        table[k].key = table[k].key ? claimed : 0;
    }
    return unclaimed > 0;
}

void term_await_failure(solver_failure *failure) {
    failure->size = sizeof *failure;
    failure->error = SOLVER_CALLBACK_FAILED;
    failure->message[0] = '\0';
}

bool term_record_failure(context *ctx, const term *t, const solver_failure *failure,
                         const char *by_default) {
    const bool known = failure->error > SOLVER_OK && failure->error <= SOLVER_TOO_LARGE;
    const solver_error error = known ? failure->error : SOLVER_CALLBACK_FAILED;
    if (failure->message[0]) {
        return FAIL(ctx, error, "%.*s", (int)sizeof failure->message, failure->message);
    }
    return FAIL(ctx, error, "term %d: %s", t->id, by_default);
}

bool term_assign(context *ctx, term *t, const solver_term *host) {
    if (!check_shape(ctx, t->id, host) || !check_stencils(ctx, t->id, host)) {
        return false;
    }
    const bool exists = t->memory.newest != NULL;
    const bool fits = exists && host->count <= t->capacity && host->arity == t->host.arity &&
                      host->parameter_count == t->host.parameter_count;
    term next = *t;
    if (!fits && !allocate(ctx, host, exists, &next)) {
        return false;
    }
    const size_t stencil_bytes = (size_t)host->count * host->arity * sizeof(int);
    const bool same_stencils =
        fits && host->count == t->host.count &&
        (!host->count || memcmp(host->stencils, t->stencils, stencil_bytes) == 0);
    if (exists && !same_stencils) {
        next.lost_elements |= carry_stiffness(t, host, next.built_stiffness);
        next.slots_version = 0;
    }
    if (host->count > 0) {
        memcpy(next.stencils, host->stencils, stencil_bytes);
    }
    if (host->count > 0 && host->parameter_count > 0) {
        memcpy(next.parameters, host->parameters,
               (size_t)host->count * host->parameter_count * sizeof(double));
    }
    next.host = *host;
    next.host.stencils = next.stencils;
    next.host.parameters = next.parameters;
    next.laid_out = false;
    if (!fits) {
        arena_clear(ctx, &t->memory);
    }
    *t = next;
    return true;
}
