#include "adjoint/tape.h"

#include "adjoint/elements.h"
#include <condense/gradient.h>

static void release_solves(context *ctx, tape *t, int first, int count) {
    for (int k = first; k < first + count; k++) {
        arena_clear(ctx, &t->solves.at[k].memory);
    }
}

static void forget_solves(context *ctx, tape *t) {
    release_solves(ctx, t, 0, t->solves.count + t->reversed);
    t->solves.count = t->steps = t->reversed = 0;
}

void tape_clear(context *ctx, tape *t) {
    forget_solves(ctx, t);
    arena_clear(ctx, &t->pending.memory);
    arena_clear(ctx, &t->solves.memory);
    *t = (tape){0};
}

void tape_take_back(context *ctx, tape *t, int parts) {
    if (t->on && parts > 0) {
        t->solves.count -= parts;
        t->steps--;
        release_solves(ctx, t, t->solves.count, parts);
    }
}

void tape_pop(context *ctx, tape *t) {
    release_solves(ctx, t, t->solves.count, t->reversed);
    t->reversed = tape_latest_parts(t);
    t->solves.count -= t->reversed;
    t->steps--;
}

// The earlier copy, if there is one and it is the same, or else a new one.
static const void *keep(context *ctx, arena *memory, const void *values, const void *earlier,
                        size_t bytes) {
    if (earlier && memcmp(earlier, values, bytes) == 0) {
        return earlier;
    }
    void *copy = arena_take(ctx, memory, bytes, 1);
    return copy ? memcpy(copy, values, bytes) : NULL;
}

bool tape_open(world *w, tape *t, double h, const double *x, int part) {
    context *ctx = w->ctx;
    if (!t->on) {
        return true;
    }
    const input *given = &w->given;
    const size_t n = ctx->vertex_count, length = n * ctx->dimension;
    taped_solve *own = &t->pending, last = {0};
    if (t->reversed == 0 && t->solves.count > 0 && tape_end(t)[-1].vertex_count == (int)n) {
        last = tape_end(t)[-1];
    }
    arena_clear(ctx, &own->memory);
    *own = (taped_solve){
        .vertex_count = (int)n, .h = h, .part = part, .has_targets = given->has_targets};
    memcpy(own->gravity, given->gravity, sizeof own->gravity);
    EACH_ISLAND(w, isle) {
        own->h_before = fmax(own->h_before, isle->time.h_before);
        own->given_past |= isle->time.given;
    }
    own->start = keep(ctx, &own->memory, x, last.end, length * sizeof *x);
    own->masses = keep(ctx, &own->memory, given->masses, last.masses, n * sizeof(double));
    own->pins = keep(ctx, &own->memory, given->pins, last.pins, n);
    own->linked = own->start == last.end && last.h > 0 && !own->given_past;
    TAKE(ctx, &own->memory, own->end, length);
    TAKE(ctx, &own->memory, own->acceleration, length);
    TAKE(ctx, &own->memory, own->vertices, n);
    return !own->memory.failed && LIST_RESERVE(ctx, t->solves, t->solves.count + t->reversed + 1);
}

static void note_vertices(const island *isle, taped_solve *own) {
    const model *m = &isle->m;
    const size_t d = m->ctx->dimension;
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        const int host = m->host_of[v];
        own->vertices[host] = (taped_vertex){m->fixed[v], isle->time.scheme, isle->time.continues};
        vec4_store((int)d, m->weight * (isle->e.now.x[v] - m->predicted[v]),
                   own->acceleration + d * host);
    }
}

static bool bears_load(const island *isle, const contact *c) {
    return c->stiffness > 0 &&
           vec4_dot(contact_state_at(&isle->m, c, isle->e.now.x).force, c->normal) > 0;
}

static void note_contact(const island *isle, const contact *c, taped_solve *own) {
    const model *m = &isle->m;
    const contact_state state = contact_state_at(m, c, isle->e.now.x);
    const double load = vec4_dot(state.force, c->normal);
    const vec4 slip = contact_across(c, state.move);
    const bool slides =
        c->friction > 0 && !contact_sticks(c, state.force) && vec4_length(slip) > m->contacts.skin;
    taped_contact *copy = &own->contacts[own->contact_count++];
    *copy = (taped_contact){.count = c->count,
                            .normal = c->normal,
                            .slip = slides ? slip : (vec4){0},
                            .load = load,
                            .friction = c->friction,
                            .constant = c->source->form == SOLVER_CONTACT_CONSTANT};
    for (int a = 0; a < c->count; a++) {
        copy->vertices[a] = m->host_of[c->vertices[a]];
        copy->weights[a] = c->weights[a];
    }
    own->has_curved_contacts |= c->split > 0 || c->source->form >= SOLVER_CONTACT_CURVED;
}

static const char *find_refusal(const world *w, const taped_solve *own, solver_status status) {
    if (status != SOLVER_CONVERGED && status != SOLVER_PRECISION_LIMIT) {
        return "it did not converge";
    }
    // Their gaps in later parts go by the whole step's start.
    for (int k = 0; own->part > 0 && k < w->given.contacts.count; k++) {
        if (w->given.contacts.at[k].form == SOLVER_CONTACT_CONSTANT) {
            return "it was taken in parts, with a constant contact from solver_set_contacts";
        }
    }
    EACH_INPUT_TERM(&w->given, t) {
        if (t->host.update && t->host.count > 0 && !(t->host.flags & SOLVER_TERM_ANCHORED)) {
            return "a term's update callback gives it elements, which may depend on the positions";
        }
    }
    return NULL;
}

static const char *note_solve(world *w, taped_solve *own) {
    size_t loaded = 0;
    EACH_ISLAND(w, isle) {
        EACH_CONTACT(&isle->m, c) { loaded += bears_load(isle, c); }
    }
    if (!TAKE(w->ctx, &own->memory, own->contacts, loaded)) {
        return "there was no memory for its contacts";
    }
    EACH_ISLAND(w, isle) {
        note_vertices(isle, own);
        EACH_CONTACT(&isle->m, c) {
            if (bears_load(isle, c)) {
                note_contact(isle, c, own);
            }
        }
    }
    const element_poses poses = {own->h, own->start, own->end, NULL};
    return elements_sign(&w->given, &poses, &own->signature) ? NULL : "a term failed at its end";
}

// The solve has happened, so whatever goes wrong here is told when it is reversed.
void tape_close(world *w, tape *t, const double *x, solver_status status) {
    context *ctx = w->ctx;
    taped_solve *own = &t->pending;
    if (!t->on) {
        return;
    }
    if (t->reversed > 0) {
        forget_solves(ctx, t);
    }
    own->pins_lag = solve_part_lag(&w->part);
    memcpy(own->end, x, sizeof *x * ctx->dimension * ctx->vertex_count);
    own->refusal = own->refusal ? own->refusal : find_refusal(w, own, status);
    own->refusal = own->refusal ? own->refusal : note_solve(w, own);
    t->solves.at[t->solves.count++] = *own;
    t->steps += own->part == 0;
    *own = (taped_solve){0};
}
