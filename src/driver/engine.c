// The engine's life, and how a solve opens and closes.
#include "driver/engine.h"

#include "driver/contacts.h"
#include "driver/turn.h"
#include "linalg/vector.h"
#include "model/hessian.h"

// A tolerance tighter than this is no longer allowed the forces' whole round-off error.
static const double TIGHTEST_EXCUSED_TOLERANCE = 1e-10;

bool engine_init(engine *e, model *m, const engine_settings *settings) {
    context *ctx = m->ctx;
    *e = (engine){.ctx = ctx, .m = m, .settings = settings};
    e->setup = (inverse_setup){.m = m, .options = &settings->options, .stats = &e->s.stats};
    TAKE_VERTICES(ctx, &e->memory, e->direction);
    TAKE_VERTICES(ctx, &e->memory, e->straight);
    TAKE_VERTICES(ctx, &e->memory, e->targets);
    TAKE_VERTICES(ctx, &e->memory, e->spare);
    TAKE_VERTICES(ctx, &e->memory, e->stress);
    TAKE_VERTICES(ctx, &e->memory, e->supported_axes);
    return LIST_RESERVE(ctx, e->bodies, 1) && iterate_allocate(ctx, &e->memory, &e->now) &&
           iterate_allocate(ctx, &e->memory, &e->trial) &&
           iterate_allocate(ctx, &e->memory, &e->best);
}

void engine_drop_inverse(engine *e) {
    inverse_destroy(e->inverse);
    e->inverse = NULL;
    lbfgs_release(e->ctx, &e->history);
    arena_clear(e->ctx, &e->notes.memory);
    forces_release(e->ctx, &e->pressed);
}

void engine_release(engine *e) {
    engine_drop_inverse(e);
    arena_clear(e->ctx, &e->bodies.memory);
    arena_clear(e->ctx, &e->memory);
}

void engine_begin(engine *e, const solve_clock *clock) {
    e->s = (solve_state){.clock = clock};
    e->m->roundoff_share = fmin(1, engine_options(e)->tolerance / TIGHTEST_EXCUSED_TOLERANCE);
}

static bool check_support(engine *e) {
    model *m = e->m;
    const bool known = m->contacts.all.count == 0 && e->supported_version == m->term_version + 1 &&
                       memcmp(e->supported_axes, m->fixed, e->ctx->vertex_count) == 0;
    if (m->weight > 0 || known) {
        return true;
    }
    m->contacts.presumed = true;
    const bool held = hessian_assemble(m, e->now.x) && hessian_check_support(m, e->now.x);
    m->contacts.presumed = false;
    if (!held) {
        return false;
    }
    e->supported_version = m->contacts.all.count == 0 ? m->term_version + 1 : 0;
    memcpy(e->supported_axes, m->fixed, e->ctx->vertex_count);
    return true;
}

static bool create_inverse(engine *e) {
    e->setup.basis_noise = e->settings->basis_noise;
    e->inverse = e->inverse ? e->inverse : inverse_create(&e->setup);
    return e->inverse && (!engine_uses_lbfgs(e) || lbfgs_allocate(e->ctx, &e->history));
}

static bool ready_inverse(engine *e, inverse_reason reason) {
    return create_inverse(e) && engine_refresh(e, reason, NULL);
}

static void set_targets(engine *e) {
    const model *m = e->m;
    const size_t d = e->ctx->dimension;
    EACH_PINNED(m, v) {
        const int host = m->host_of[v];
        const unsigned aimed = m->given->has_targets ? m->given->pins[host] : 0;
        const vec4 last = vec4_load((int)d, m->given->targets + d * host) - m->origin;
        const vec4 given = e->s.pins_lag > 0 ? last + e->s.pins_lag * (m->start[v] - last) : last;
        for (size_t axis = 0; axis < d; axis++) {
            e->targets[v][axis] = aimed >> axis & 1 ? given[axis] : m->start[v][axis];
            e->s.pins_moved |= e->targets[v][axis] != m->start[v][axis];
        }
    }
}

static bool open_for(engine *e, start_kind start, inverse_reason reason) {
    model *m = e->m;
    if (start != START_MIDWAY) {
        vector_copy(e->ctx, m->start, e->now.x);
    }
    if (!model_settle(m) || !create_inverse(e)) {
        return false;
    }
    contacts_begin(e);
    if (!(start == START_CONTINUING ? engine_weigh_contacts : engine_evaluate)(e, e->now.x)) {
        return false;
    }
    if (!check_support(e) || !engine_refresh(e, reason, NULL)) {
        return false;
    }
    e->s.offset = energy_offset(m);
    return true;
}

bool engine_open(engine *e, start_kind start) {
    if (!open_for(e, start, INVERSE_SOLVE_BEGINS)) {
        return false;
    }
    set_targets(e);
    e->s.start = start;
    e->s.stage = start == START_AT_GUESS || start == START_CONTINUING ? STAGE_GUESS : STAGE_CARRY;
    return turn_prepare(e);
}

bool engine_open_within(engine *e) {
    EACH_PINNED(e->m, v) { e->targets[v] = e->now.x[v]; }
    e->s.stage = STAGE_CARRY;
    return ready_inverse(e, INVERSE_SOLVE_BEGINS);
}

bool engine_resume(engine *e, const vec4 *x) {
    e->s.offset = energy_offset(e->m);
    e->s.stats.status = SOLVER_UNFINISHED;
    e->s.stage = STAGE_CARRY;
    e->s.carries = 0;
    return engine_evaluate(e, x);
}

bool engine_close(engine *e) {
    e->guess_norm = e->s.stats.status == SOLVER_CONVERGED ? e->guess_norm : 0;
    return engine_refresh(e, INVERSE_SOLVE_ENDS, NULL);
}

bool engine_ready_inverse(engine *e) {
    vector_copy(e->ctx, e->m->start, e->now.x);
    return model_settle(e->m) && ready_inverse(e, INVERSE_SOLVE_BEGINS);
}

bool engine_prepare(engine *e) {
    vector_copy(e->ctx, e->m->start, e->m->predicted);
    return open_for(e, START_IN_PLACE, INVERSE_HOST_ASKS);
}
