#include "adjoint/tape.h"

#include "adjoint/elements.h"
#include <condense/gradient.h>

static void forget_solves(context *ctx, tape *t) {
    for (int k = 0; k < t->solves.count; k++) {
        arena_clear(ctx, &t->solves.at[k].memory);
    }
    arena_clear(ctx, &t->reversed.memory);
    t->solves.count = 0;
    t->reversing = false;
}

void tape_clear(context *ctx, tape *t) {
    forget_solves(ctx, t);
    arena_clear(ctx, &t->pending.memory);
    arena_clear(ctx, &t->solves.memory);
    *t = (tape){0};
}

void tape_pop(context *ctx, tape *t) {
    arena_clear(ctx, &t->reversed.memory);
    t->reversed = t->solves.at[--t->solves.count];
    t->reversing = true;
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

bool tape_open(world *w, tape *t, double h, const double *x) {
    context *ctx = w->ctx;
    if (!t->on) {
        return true;
    }
    const input *given = &w->given;
    const size_t n = ctx->vertex_count, length = n * ctx->dimension;
    taped_solve *own = &t->pending, last = {0};
    if (!t->reversing && t->solves.count > 0 && list_end(t->solves)[-1].vertex_count == (int)n) {
        last = list_end(t->solves)[-1];
    }
    arena_clear(ctx, &own->memory);
    *own = (taped_solve){.vertex_count = (int)n, .h = h, .has_targets = given->has_targets};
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
    return !own->memory.failed && LIST_RESERVE(ctx, t->solves, t->solves.count + 1);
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

static void note_contact(const island *isle, const contact *c, taped_solve *own) {
    const model *m = &isle->m;
    const contact_state state = contact_state_at(m, c, isle->e.now.x);
    const double load = vec4_dot(state.force, c->normal);
    if (c->stiffness == 0 || !(load > 0)) {
        return;
    }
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

static const char *find_refusal(const world *w, const solver_stats *stats) {
    if (stats->status != SOLVER_CONVERGED && stats->status != SOLVER_PRECISION_LIMIT) {
        return "it did not converge";
    }
    if (stats->parts > 1) {
        return "it was taken in parts; take shorter steps";
    }
    EACH_INPUT_TERM(&w->given, t) {
        if (t->host.update && t->host.count > 0 && !(t->host.flags & SOLVER_TERM_ANCHORED)) {
            return "a term's update callback gives it elements, which may depend on the positions";
        }
    }
    return NULL;
}

static const char *note_solve(world *w, taped_solve *own, const solver_stats *stats) {
    if (!TAKE(w->ctx, &own->memory, own->contacts, stats->contacts)) {
        return "there was no memory for its contacts";
    }
    EACH_ISLAND(w, isle) {
        note_vertices(isle, own);
        EACH_CONTACT(&isle->m, c) { note_contact(isle, c, own); }
    }
    const element_poses poses = {own->h, own->start, own->end, NULL};
    return elements_sign(&w->given, &poses, &own->signature) ? NULL : "a term failed at its end";
}

// The solve has happened, so whatever goes wrong here is told when it is reversed.
void tape_close(world *w, tape *t, const double *x, const solver_stats *stats) {
    context *ctx = w->ctx;
    taped_solve *own = &t->pending;
    if (!t->on) {
        return;
    }
    if (t->reversing) {
        forget_solves(ctx, t);
    }
    memcpy(own->end, x, sizeof *x * ctx->dimension * ctx->vertex_count);
    own->refusal = own->refusal ? own->refusal : find_refusal(w, stats);
    own->refusal = own->refusal ? own->refusal : note_solve(w, own, stats);
    t->solves.at[t->solves.count++] = *own;
    *own = (taped_solve){0};
}
