// The stopping rule that all back-ends share. One sum of forces over the vertices comes first. It
// cannot see a light part, nor a load that is smaller than a stiff body's round-off, so an iterate
// that meets it is then judged vertex by vertex.
#include "linalg/vector.h"
#include "methods/engine.h"
#include "model/balance.h"

// A checked factor goes on being believed while no vertex is further from its pose than this share
// of the extent.
static const double CHECKED_RANGE = 1e-6;

static double summed_residual(const iterate *it) {
    return it->excess > 0 ? it->excess / fmax(it->acting, it->total) : 0;
}

double engine_progress(const engine *e) {
    const solver_options *o = &e->options;
    return o->force_tolerance > 0 ? e->now.norm / o->force_tolerance
                                  : accuracy_relative_residual(e) / o->tolerance;
}

double accuracy_relative_residual(const engine *e) {
    return e->idle ? 0 : fmax(summed_residual(&e->now), e->shortfall * e->options.tolerance);
}

basis *engine_fresh_basis(engine *e) {
    const bool kept = e->method == &method_subspace && !policy_may_rebuild(&e->basis);
    return kept ? &e->spare_basis : &e->basis;
}

static bool is_believed(engine *e, basis *b) {
    if (!b->built || !b->checked || basis_outdated(b) || basis_repinned(b) ||
        b->term_version != e->model.term_version) {
        return false;
    }
    vector_add(e->ctx, e->now.x, -1, b->pose, e->spare);
    return vector_largest(e->ctx, e->spare) <= CHECKED_RANGE * e->model.extent;
}

static bool estimate(engine *e, basis *b, balance_question *q, balance_answer *answer) {
    const model *m = &e->model;
    q->remaining = e->spare;
    if (!basis_respond(b, e->now.g, e->spare)) {
        return false;
    }
    if (q->exhausted && m->load_total > 0) {
        q->sag = b->work[1];
        if (!basis_respond(b, m->load, b->work[1])) {
            return false;
        }
    }
    return balance_judge(q, answer);
}

// From a factor of the Hessian here. One that is singular in a time step has lost the masses to
// round-off, and tells nothing.
static bool judge_afresh(engine *e, balance_question *q) {
    basis *b = engine_fresh_basis(e);
    balance_answer answer;
    if (!is_believed(e, b)) {
        if (!basis_build_checked(b, e->now.x)) {
            return false;
        }
        e->age = 0;
        e->just_built = true;
    }
    if (!estimate(e, b, q, &answer)) {
        return false;
    }
    const bool blind = b->singular && e->model.weight > 0;
    e->shortfall =
        blind ? fmax(answer.error, fmax(answer.doubt, answer.noisy_doubt)) : answer.error;
    return true;
}

static bool judge_vertices(engine *e, bool exhausted) {
    model *m = &e->model;
    balance_question q = {m, &e->now, e->options.tolerance, .exhausted = exhausted,
                          .driven = m->load_total > 0 || e->pins_moved};
    balance_answer answer;
    if (!balance_judge(&q, &answer)) {
        return false;
    }
    e->shortfall = answer.error;
    if (answer.error <= 1) {
        return true;
    }
    // Statics factors its answer anyway, to tell it from a saddle.
    const bool is_static = m->weight == 0;
    const bool at_roundoff = exhausted || e->now.excess == 0;
    if (e->options.method == SOLVER_CD || !e->basis.built || basis_repinned(&e->basis)) {
        return !(is_static || at_roundoff) || judge_afresh(e, &q);
    }
    if (!estimate(e, &e->basis, &q, &answer)) {
        return false;
    }
    e->shortfall = answer.error;
    if (answer.error > 1) {
        return !exhausted || judge_afresh(e, &q);
    }
    if (is_static) {
        return judge_afresh(e, &q);
    }
    if (fmax(answer.doubt, answer.noisy_doubt) > 1) {
        q.stress = e->stress;
        if (!balance_measure_stress(m, e->now.x, e->stress) || !balance_judge(&q, &answer)) {
            return false;
        }
    }
    // Iterations can settle a doubt, unless the force is round-off.
    e->shortfall = answer.doubt;
    const bool settled = answer.doubt <= 1 && answer.noisy_doubt <= 1;
    return settled || (answer.doubt > 1 && !exhausted) || judge_afresh(e, &q);
}

bool accuracy_judge(engine *e, bool exhausted, bool *met) {
    const model *m = &e->model;
    const double tolerance = e->options.tolerance;
    e->shortfall = 0;
    e->just_built = e->idle = false;
    *met = engine_progress(e) <= 1;
    if (e->options.force_tolerance > 0 || e->now.total == 0) {
        return true;
    }
    if (balance_is_inertial(m, &e->now, tolerance)) {
        if (!search_know_roundoff(e) ||
            !balance_terms_are_idle(&e->model, &e->now, e->stress, &e->idle)) {
            return false;
        }
        if (e->idle) {
            *met = true;
            return true;
        }
    }
    // A smooth load can be smaller than the round-off at each vertex. So round-off is excused only
    // after an iteration has had the chance to answer it.
    if (!e->tried && e->now.total > tolerance * e->now.acting) {
        e->shortfall = e->now.total / (tolerance * fmax(e->now.acting, e->now.total));
    } else if (engine_progress(e) <= 1 && !judge_vertices(e, exhausted)) {
        return false;
    }
    *met = engine_progress(e) <= 1;
    e->shortfall = *met ? 0 : e->shortfall;
    return true;
}
