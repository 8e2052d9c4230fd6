// A static solve can come to rest on a saddle, such as a column that stays straight past its
// buckling load. The Hessian there is not positive definite.
#include "driver/krylov.h"
#include "driver/line_search.h"
#include "driver/stages.h"
#include "linalg/vector.h"
#include "model/hessian.h"

enum { MOST_STEPS = 60, ESCAPE_TRIALS = 20 };
// The search ends when the squared residual has fallen by these shares. A factor that was repaired
// makes negative curvature certain, so then it goes on longer.
static const double ENOUGH = 1e-8, ENOUGH_IF_REPAIRED = 1e-20;
static const double LONGEST_ESCAPE = 0.1; // of the extent
// The squared residual that shows stability, beside the 0.01 or more that any one mode expects.
static const double NO_MODE_LEFT = 1e-8;
// It takes at least this many steps to get there, and their pace is believed after the second.
enum { LEAST_STEPS = 4, TRIAL_STEPS = 2 };

// Between 0 and 1, and the same for a vertex wherever the model has it.
static double irregular(const model *m, int v, int axis) {
    uint64_t bits = (3 * (uint64_t)m->host_of[v] + axis + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
    return 0x1p-53 * (double)(bits >> 11);
}

// Its mean is not zero, for the softest modes' sake.
static void set_test_load(const engine *e, vec4 *load) {
    const model *m = e->m;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        load[v] = (vec4){0};
        for (int axis = 0; axis < e->ctx->dimension; axis++) {
            load[v][axis] = m->stiffness[v] * (irregular(m, v, axis) - 0.4);
        }
        load[v] = vec4_without(load[v], m->fixed[v]);
    }
}

// Conjugate gradients soon come upon a direction of negative curvature, if there is one.
static bool find_negative_curvature(engine *e, double enough, bool *found) {
    krylov k = krylov_start(e);
    double first = 0;
    set_test_load(e, k.residual);
    for (int step = 0; step < MOST_STEPS && !*found; step++) {
        if (!krylov_advance(e, &k)) {
            return false;
        }
        first = step == 0 ? k.size : first;
        if (!(k.size > enough * first)) {
            break;
        }
        *found = k.curvature < 0;
    }
    return true;
}

// Every mode of the factor gets about a unit share of this, and a softer one more.
static void set_even_load(const engine *e, const double *factored, vec4 *load) {
    const model *m = e->m;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        const double size = sqrt(MAX(m->stiffness[v], factored[v]));
        load[v] = (vec4){0};
        for (int axis = 0; axis < e->ctx->dimension; axis++) {
            load[v][axis] = size * (irregular(m, v, axis) - 0.5);
        }
        load[v] = vec4_without(load[v], m->fixed[v]);
    }
}

// Until they meet negative curvature, conjugate gradients cannot lessen an unstable mode's share of
// the residual. So if an older factor steers that far below any mode's share, there is none.
static bool show_stable(engine *e, bool *stable) {
    const double most = inverse_steps_worth_a_factor(e->inverse, e->now.x);
    inverse_factor held;
    *stable = false;
    if (most < LEAST_STEPS || e->m->contacts.all.count > 0) {
        return true;
    }
    if (!inverse_find_factor(e->inverse, INVERSE_IF_HELD, e->now.x, &held)) {
        return false;
    }
    if (!held.available || held.repaired) {
        return true;
    }
    if (!inverse_find_factor(e->inverse, INVERSE_NEARBY, e->now.x, &held) ||
        !hessian_assemble(e->m, e->now.x)) {
        return false;
    }
    krylov k = krylov_start(e);
    double first = 0;
    set_even_load(e, held.stiffness, k.residual);
    for (int step = 0; !*stable; step++) {
        if (!krylov_advance(e, &k)) {
            return false;
        }
        first = step == 0 ? k.size : first;
        const bool on_course = k.size <= first * pow(NO_MODE_LEFT / first, step / most);
        if (!(k.step > 0) || (step >= TRIAL_STEPS && !on_course)) {
            break;
        }
        *stable = k.size < NO_MODE_LEFT;
    }
    return true;
}

bool saddle_find(engine *e, bool *found) {
    inverse_factor here;
    bool stable = e->settings->accepts_saddles;
    *found = false;
    if (!stable && !show_stable(e, &stable)) {
        return false;
    }
    if (stable) {
        return true;
    }
    if (!inverse_find_factor(e->inverse, INVERSE_HERE, e->now.x, &here) ||
        (here.repaired && !hessian_assemble(e->m, e->now.x))) {
        return false;
    }
    // Single precision can factor a matrix that is only just indefinite, so it proves nothing.
    if (here.exact && !here.repaired) {
        return true;
    }
    return find_negative_curvature(e, here.repaired ? ENOUGH_IF_REPAIRED : ENOUGH, found);
}

bool escape_propose(engine *e) {
    const double sign = vector_dot(e->ctx, e->now.g, e->direction) > 0 ? -1 : 1;
    const double length = LONGEST_ESCAPE * e->m->extent;
    vector_rescale(e->ctx, sign * length / vector_largest(e->ctx, e->direction), e->direction,
                   e->direction);
    e->s.proposed = true;
    return true;
}

// The fall must come from curvature, not from the slope that the tolerance leaves.
bool escape_take(engine *e, double fraction) {
    solve_state *s = &e->s;
    const double slope = vector_dot(e->ctx, e->now.g, e->direction);
    if (!line_search(e,
                     &(search_request){SEEK_CURVATURE, fraction, ESCAPE_TRIALS, .slope = slope})) {
        return false;
    }
    s->stage = STAGE_ITERATE;
    s->confirmed = true;
    if (s->step > 0) {
        engine_accept(e);
        s->age = 0;
        s->best_saved = false;
    }
    // Saddle after saddle must not go on for ever.
    if (++s->changes > engine_options(e)->max_iterations) {
        engine_stop(e, SOLVER_ITERATION_LIMIT);
    }
    return true;
}
