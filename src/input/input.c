#include "input/input.h"

// A large term is a material even if it changes, and a whole one cannot be shared among islands.
static bool may_pass(const context *ctx, const solver_term *host) {
    return term_is_small(ctx, host) && !(host->flags & SOLVER_TERM_WHOLE);
}

static bool allocate_vertices(context *ctx, input *in, size_t n) {
    const size_t length = n * ctx->dimension;
    in->memory = (arena){0};
    TAKE(ctx, &in->memory, in->masses, n);
    TAKE(ctx, &in->memory, in->forces, length);
    TAKE(ctx, &in->memory, in->targets, length);
    TAKE(ctx, &in->memory, in->pins, n);
    TAKE(ctx, &in->memory, in->first_pose, length);
    TAKE(ctx, &in->memory, in->x, length);
    TAKE(ctx, &in->memory, in->dx, length);
    TAKE(ctx, &in->memory, in->ahead, length);
    TAKE(ctx, &in->memory, in->spare_pins, n);
    return !in->memory.failed;
}

bool input_init(context *ctx, input *in) {
    *in = (input){.ctx = ctx, .loads_version = 1, .material_version = 1};
    return allocate_vertices(ctx, in, ctx->vertex_capacity);
}

void input_release(input *in) {
    EACH_INPUT_TERM(in, t) { input_term_release(in->ctx, t); }
    arena_clear(in->ctx, &in->terms.memory);
    arena_clear(in->ctx, &in->contacts.memory);
    arena_clear(in->ctx, &in->scratch_memory);
    arena_clear(in->ctx, &in->memory);
}

static bool move_to_larger_arrays(input *in, int capacity) {
    context *ctx = in->ctx;
    const size_t n = ctx->vertex_count, bytes = n * ctx->dimension * sizeof(double);
    input larger = *in;
    if (!allocate_vertices(ctx, &larger, capacity)) {
        arena_clear(ctx, &larger.memory);
        return false;
    }
    memcpy(larger.masses, in->masses, n * sizeof *in->masses);
    memcpy(larger.forces, in->forces, bytes);
    memcpy(larger.targets, in->targets, bytes);
    memcpy(larger.pins, in->pins, n);
    memcpy(larger.first_pose, in->first_pose, bytes);
    arena_clear(ctx, &in->memory);
    *in = larger;
    ctx->vertex_capacity = capacity;
    return true;
}

bool input_add_vertices(input *in, int count) {
    context *ctx = in->ctx;
    const int total = ctx->vertex_count + count;
    if (total > ctx->vertex_capacity && !move_to_larger_arrays(in, total + total / 4)) {
        return false;
    }
    ctx->vertex_count = total;
    in->material_version += count > 0;
    in->loads_version += count > 0;
    return true;
}

bool input_add_term(input *in, const solver_term *host, int *id) {
    input_term t = {.id = in->next_id};
    if (!LIST_RESERVE(in->ctx, in->terms, in->terms.count + 1) ||
        !input_term_assign(in->ctx, &t, host)) {
        return false;
    }
    t.passing = host->update && may_pass(in->ctx, host);
    t.host_edits = 1;
    in->material_version += !t.passing;
    in->terms.at[in->terms.count++] = t;
    *id = in->next_id++;
    return true;
}

input_term *input_term_with(const input *in, int id) {
    int low = 0;
    for (int high = in->terms.count; low < high;) {
        const int middle = (low + high) / 2;
        if (in->terms.at[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < in->terms.count && in->terms.at[low].id == id ? &in->terms.at[low] : NULL;
}

input_term *input_find_term(const input *in, int id) {
    input_term *t = input_term_with(in, id);
    if (!t) {
        context_record(in->ctx, SOLVER_BAD_ARGUMENT, "there is no term with the id %d", id);
    }
    return t;
}

bool input_replace_term(input *in, input_term *t, const solver_term *host) {
    const unsigned wiring = t->wiring_version;
    const bool was_passing = t->passing, was_whole = t->host.flags & SOLVER_TERM_WHOLE;
    if (!input_term_assign(in->ctx, t, host)) {
        return false;
    }
    const bool rewired = t->wiring_version != wiring;
    t->passing = (was_passing || rewired || host->update) && may_pass(in->ctx, host);
    t->host_edits++;
    in->material_version += t->passing != was_passing || (rewired && !t->passing) ||
                            was_whole != ((host->flags & SOLVER_TERM_WHOLE) != 0);
    return true;
}

bool input_edit_term(input *in, input_term *t, const solver_edit *edit) {
    const unsigned wiring = t->wiring_version;
    if (!input_term_edit(in->ctx, t, edit)) {
        return false;
    }
    t->host_edits++;
    in->material_version += t->wiring_version != wiring && !t->passing;
    return true;
}

bool input_update_term(input *in, input_term *t, const solver_update *update) {
    const unsigned wiring = t->wiring_version;
    solver_term host = t->host;
    host.count = update->count;
    host.stencils = update->stencils;
    host.parameters = update->parameters;
    if (!contact_list_assign(in->ctx, &t->contacts, t->id, update->contact_count,
                             update->contacts) ||
        ((host.evaluate || host.count) && !input_term_assign(in->ctx, t, &host))) {
        return false;
    }
    in->material_version += t->wiring_version != wiring && !t->passing;
    return true;
}

void input_remove_term(input *in, input_term *t) {
    in->material_version += !t->passing;
    input_term_release(in->ctx, t);
    in->terms.count--;
    memmove(t, t + 1, (size_t)(list_end(in->terms) - t) * sizeof *t);
}

static bool reserve_scratch(input *in) {
    context *ctx = in->ctx;
    size_t n = ctx->dimension;
    EACH_INPUT_TERM(in, t) { n = MAX(n, (size_t)t->host.arity * ctx->dimension); }
    // As element_block divides it.
    const size_t size = (3 * n * n + 4 * n + 1) * SOLVER_LANES;
    if (size > in->scratch_size || ctx->workers > in->scratch_workers) {
        arena_clear(ctx, &in->scratch_memory);
        TAKE(ctx, &in->scratch_memory, in->scratch, size * ctx->workers);
        TAKE(ctx, &in->scratch_memory, in->failures, ctx->workers);
        in->scratch_size = in->scratch_memory.failed ? 0 : size;
        in->scratch_workers = ctx->workers;
    }
    return !in->scratch_memory.failed;
}

bool input_begin(input *in, const double *x) {
    const size_t d = in->ctx->dimension, seen = d * in->seen_count;
    memcpy(in->first_pose + seen, x + seen, (d * in->ctx->vertex_count - seen) * sizeof *x);
    in->seen_count = in->ctx->vertex_count;
    return reserve_scratch(in);
}

bool input_is_watched(const input *in) {
    bool any = false;
    EACH_INPUT_TERM(in, t) { any |= t->host.update != NULL; }
    return any;
}

bool input_has_changing_elements(const input *in) {
    bool any = false;
    EACH_INPUT_TERM(in, t) { any |= t->host.update && t->host.evaluate; }
    return any;
}

bool input_needs_caller(const input *in) {
    bool any = false;
    EACH_INPUT_TERM(in, t) { any |= t->host.evaluate && !term_runs_anywhere(&t->host); }
    return any;
}
