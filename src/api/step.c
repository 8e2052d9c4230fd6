// A time step. Friction's law can have no answer near the start, when a step carries a body further
// than its own size into a rough obstacle. Such a step is taken in halves, and those in theirs.
#include "api/handle.h"

enum { MOST_HALVINGS = 6 };

typedef struct {
    solver_handle *s;
    double h;
    double *x, *v;      // the host's, until the step is cut
    solver_stats spent; // by the parts and the attempts so far
    solver_status status;
    int parts;

    // Once it is cut.
    arena memory;
    const double *first_x;
    solver_contact *contacts; // the host's own, as it gave them
} step;

static bool open_step(world *w, island *isle, bool midway, const void *v) {
    return integrator_open(&isle->e, &isle->time, v, midway, w->guards_moves);
}

static bool review_step(world *w, island *isle, void *data) {
    (void)w, (void)data;
    return integrator_review(&isle->e, &isle->time);
}

static bool deliver_step(world *w, island *isle, void *data) {
    (void)w;
    const step *st = data;
    integrator_commit(&isle->e, &isle->time, st->x, st->v);
    return true;
}

// The host's arrays are written only once every part has succeeded.
static bool take_copies(step *st) {
    context *ctx = &st->s->ctx;
    const contact_list *given = &st->s->w.given.contacts;
    const size_t length = (size_t)ctx->dimension * ctx->vertex_count;
    double *state;
    TAKE(ctx, &st->memory, st->contacts, given->count);
    if (!TAKE(ctx, &st->memory, state, 2 * length)) {
        return false;
    }
    for (int k = 0; k < given->count; k++) {
        st->contacts[k] = given->at[k];
    }
    st->first_x = st->x;
    st->x = memcpy(state, st->x, length * sizeof *state);
    st->v = memcpy(state + length, st->v, length * sizeof *state);
    return true;
}

static void cut_contacts(const step *st, double from, double to) {
    const contact_list *given = &st->s->w.given.contacts;
    for (int k = 0; k < given->count; k++) {
        solver_contact before = st->contacts[k];
        for (int axis = 0; axis < 3; axis++) {
            given->at[k].shift[axis] = (to - from) * before.shift[axis];
            before.shift[axis] *= from;
        }
        given->at[k].gap = contact_gap_at(&before, st->s->ctx.dimension, st->first_x, st->x);
    }
}

// From one share of the step to another.
static bool take_part(step *st, double from, double to, int halvings) { // NOLINT(misc-no-recursion)
    world *w = &st->s->w;
    const solve_plan plan = {open_step, review_step, st->v};
    const solve_part part = {from, to, halvings > 0 ? &st->spent : NULL,
                             halvings < MOST_HALVINGS && !w->settings.options.no_subdivision};
    if (halvings > 0) {
        cut_contacts(st, from, to);
    }
    const double h = (to - from) * st->h;
    if (!tape_open(w, &st->s->record, h, st->x, st->parts) ||
        !rounds_begin_part(w, h, st->x, &part) || !rounds_run(w, &plan)) {
        return false;
    }
    st->spent = world_stats(w);
    if (!w->gave_up) {
        st->parts++;
        st->status = status_worse(st->status, st->spent.status);
        world_each(w, deliver_step, st);
        tape_close(w, &st->s->record, st->x, st->spent.status);
        return true;
    }
    const double middle = (from + to) / 2;
    return (halvings > 0 || take_copies(st)) && take_part(st, from, middle, halvings + 1) &&
           take_part(st, middle, to, halvings + 1);
}

static bool take_step(solver_handle *s, double h, double *x, double *v, solver_status *status) {
    context *ctx = &s->ctx;
    step st = {s, h, x, v, .status = SOLVER_CONVERGED};
    if (!check_time_step(ctx, h, false) || !check_vector(ctx, v, "v") ||
        !check_vector(ctx, x, "x") || !check_present(ctx, status, "status")) {
        return false;
    }
    const bool ok = take_part(&st, 0, 1, 0);
    if (ok && st.first_x) {
        const size_t bytes = sizeof *x * ctx->dimension * ctx->vertex_count;
        memcpy(x, st.x, bytes);
        memcpy(v, st.v, bytes);
    }
    if (ok) {
        results_keep(s);
        s->stats.parts = st.parts;
        *status = s->stats.status = st.status;
    }
    for (int k = 0; !ok && st.first_x && k < s->w.given.contacts.count; k++) {
        s->w.given.contacts.at[k] = st.contacts[k];
    }
    tape_take_back(ctx, &s->record, ok ? 0 : st.parts);
    arena_clear(ctx, &st.memory);
    return ok;
}

solver_error solver_step(solver_handle *solver, double h, double *x, double *v,
                         solver_status *status) {
    return API_CALL(solver, take_step(solver, h, x, v, status));
}
