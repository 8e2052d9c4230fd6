// The stopping rule that all back-ends share. One sum of forces over the vertices comes first. It
// cannot see a light part, nor a load that is smaller than a stiff body's round-off, so an iterate
// that meets it is then judged vertex by vertex.
#include "driver/stages.h"
#include "linalg/vector.h"
#include "model/balance.h"
#include <float.h>

// A shortfall past this is so far from the sum that the two cannot be read as one series.
static const double NEW_MEASURE = 3;
// An iteration that leaves under the first share of the residual leaves about that share of its own
// move too. Some vertices gain less than the whole, so no less than the second is believed.
static const double BRISK_CONTRACTION = 0.4, LEAST_CONTRACTION = 0.1;
static const double ROUNDED_FACTOR = 1.01; // by which 16 bits may understate a move

static void note_error(engine *e, const balance_answer *answer) {
    e->s.shortfall = answer->error;
    e->s.improvable = answer->improvable;
}

static bool estimate_move(engine *e, balance_question *q, balance_answer *answer) {
    q->remaining = e->spare;
    q->remaining_share = ROUNDED_FACTOR;
    if (!inverse_respond(e->inverse, e->now.g, e->spare)) {
        return false;
    }
    if (q->exhausted && e->m->load_total > 0) {
        q->sag = e->straight;
        if (!inverse_respond(e->inverse, e->m->load, e->straight)) {
            return false;
        }
    }
    return balance_judge(q, answer);
}

// Forces that are round-off can be small by chance, and stay so while the iterate hardly moves. The
// move that remains from a point a few last digits away is a second sample.
static bool sample_jitter(engine *e, balance_question *q) {
    const model *m = e->m;
    const double digit = DBL_EPSILON * model_seen_reach(m, vector_largest(e->ctx, e->now.x));
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        const double uneven[3] = {v % 3 - 1, v % 5 - 2, (v + 1) % 4 - 1.5};
        e->spare[v] = vec4_without(vec4_load(e->ctx->dimension, uneven), m->fixed[v]);
    }
    if (!energy_evaluate(e->m, e->now.x, digit, e->spare, &e->trial)) {
        return false;
    }
    if (isinf(e->trial.energy)) {
        return true;
    }
    if (!inverse_respond(e->inverse, e->trial.g, e->spare)) {
        return false;
    }
    q->jitter = fmax(q->jitter, vector_largest(e->ctx, e->spare));
    return true;
}

// From a factor of the Hessian here. One that is singular in a time step has lost the masses to
// round-off, and tells nothing.
static bool judge_afresh(engine *e, balance_question *q) {
    inverse_factor found;
    balance_answer answer;
    if (!inverse_find_factor(e->inverse, INVERSE_CHECKED, e->now.x, &found)) {
        return false;
    }
    e->s.age = found.built_now ? 0 : e->s.age;
    q->remaining = NULL;
    q->stress = NULL;
    const bool blind = found.singular && e->m->weight > 0;
    if (!(blind ? balance_judge(q, &answer) : estimate_move(e, q, &answer))) {
        return false;
    }
    const bool may_be_chance = !blind && answer.error <= 1 && answer.noisy_doubt > 1;
    if (may_be_chance && !(sample_jitter(e, q) && estimate_move(e, q, &answer))) {
        return false;
    }
    note_error(e, &answer);
    return true;
}

// From the latest move, which saves a solve. Sets `decided` unless the doubt is this estimate's.
static bool extrapolate_move(engine *e, balance_question *q, balance_answer *answer,
                             bool *decided) {
    const double contraction = e->s.contraction;
    *decided = false;
    if (q->exhausted || !(contraction > 0 && contraction <= BRISK_CONTRACTION) ||
        !inverse_traits_of(e->inverse).faithful) {
        return true;
    }
    const double believed = fmax(contraction, LEAST_CONTRACTION);
    q->remaining = e->direction;
    q->remaining_share = believed / (1 - believed);
    const bool ok = balance_judge(q, answer);
    *decided = ok && (answer->error <= 1 || answer->error * contraction > believed);
    return ok;
}

// From the factor that is at hand, which is believed only as far as the forces bear it out.
static bool judge_by_held_factor(engine *e, balance_question *q) {
    balance_answer answer;
    bool decided;
    // In statics a new factor also tells the answer from a saddle.
    const bool is_static = e->m->weight == 0;
    q->stress = is_static ? NULL : e->stress;
    if (!extrapolate_move(e, q, &answer, &decided) || (!decided && !estimate_move(e, q, &answer))) {
        return false;
    }
    note_error(e, &answer);
    if (answer.error > 1) {
        return !q->exhausted || judge_afresh(e, q);
    }
    if (is_static) {
        return judge_afresh(e, q);
    }
    // Iterations can settle a doubt, unless the force is round-off.
    e->s.shortfall = answer.doubt;
    const bool settled = answer.doubt <= 1 && answer.noisy_doubt <= 1;
    const bool may_settle = answer.doubt > 1 && !q->exhausted;
    return settled || may_settle || judge_afresh(e, q);
}

static bool judge_vertices(engine *e, bool exhausted) {
    model *m = e->m;
    balance_answer answer;
    inverse_factor held;
    if (!inverse_find_factor(e->inverse, INVERSE_IF_HELD, e->now.x, &held)) {
        return false;
    }
    const bool has_factor = held.available && !held.singular;
    balance_question q = {m,
                          &e->now,
                          engine_options(e)->tolerance,
                          .exhausted = exhausted,
                          .jitter = e->s.flat.largest_step,
                          .wants_verdict = has_factor,
                          .driven = m->load_total > 0 || e->s.pins_moved};
    if (!balance_judge(&q, &answer)) {
        return false;
    }
    note_error(e, &answer);
    q.wants_verdict = false;
    if (answer.error <= 1) {
        return true;
    }
    if (has_factor) {
        return judge_by_held_factor(e, &q);
    }
    // With no factor, iterating until the forces alone decide is the cheaper way, while it lasts.
    const bool can_iterate = m->weight > 0 && !exhausted && e->now.excess > 0;
    return can_iterate || judge_afresh(e, &q);
}

static bool find_if_idle(engine *e) {
    if (!balance_is_inertial(e->m, &e->now, engine_options(e)->tolerance)) {
        return true;
    }
    return engine_know_roundoff(e) && balance_terms_are_idle(e->m, &e->now, e->stress, &e->s.idle);
}

static bool find_shortfall(engine *e, bool exhausted) {
    solve_state *s = &e->s;
    const double tolerance = engine_options(e)->tolerance;
    // A smooth load can be smaller than the round-off at each vertex. So round-off is excused only
    // after an iteration has had the chance to answer it.
    if (!s->tried && e->now.total > tolerance * e->now.acting) {
        s->shortfall = e->now.total / (tolerance * fmax(e->now.acting, e->now.total));
        return true;
    }
    if (engine_progress(e) > 1) {
        return true;
    }
    if (!judge_vertices(e, exhausted)) {
        return false;
    }
    s->shortfall = s->shortfall > 1 ? s->shortfall : 0;
    const bool jumped = !s->fell_short && s->shortfall > NEW_MEASURE;
    s->fell_short |= s->shortfall > 0;
    return !jumped || engine_refresh(e, INVERSE_MEASURE_CHANGED, NULL);
}

bool accuracy_judge(engine *e, bool exhausted, bool *met) {
    e->s.shortfall = 0;
    e->s.idle = false;
    if (engine_options(e)->force_tolerance == 0 && e->now.total > 0) {
        if (!find_if_idle(e) || (!e->s.idle && !find_shortfall(e, exhausted))) {
            return false;
        }
    }
    *met = engine_progress(e) <= 1;
    return true;
}
