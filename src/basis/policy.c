#include "basis/policy.h"

static bool is_adaptive(const basis *b) {
    return b->options->basis_policy == SOLVER_POLICY_ADAPTIVE;
}

bool policy_may_rebuild(const basis *b) { return is_adaptive(b) && !b->options->defer_rebuilds; }

// The weights are measured nanoseconds on one core, of which only the ratios matter.
double policy_rebuild_cost(const basis *b) {
    const model *m = b->m;
    const factor_facts facts = factor_describe(b->factor);
    double gradient = 0, hessian = 0;
    for (const term *t = m->terms; t < m->terms + m->term_count; t++) {
        const double size = t->host.arity * m->ctx->dimension;
        const bool vectorised = t->host.flags & SOLVER_TERM_PACKED;
        gradient += t->host.count * size * (vectorised ? 0.6 : 2);
        hessian += t->host.count * size * size * (vectorised ? 0.25 : 1);
    }
    double iteration = gradient + 15.0 * m->ctx->vertex_count + facts.solve_cost;
    double rebuild = hessian + facts.compute_cost;
    if (!basis_has_closed_form(b)) {
        rebuild *= 3; // the selected inverse
        iteration += b->options->block_refresh == SOLVER_BLOCKS_EACH_ITERATION ? 20 * hessian : 0;
    }
    // jgs2 is slow even with an exact basis, so a rebuild gains it that much less.
    return (b->options->method == SOLVER_JGS2 ? 100 : 1) * rebuild / (iteration + 1);
}

static void start_books(policy *p, const basis *b) {
    *p = (policy){.builds = b->builds, .best_pace = p->best_pace};
}

// Starts the books afresh if the basis is not the one that they are about.
static void notice_build(policy *p, const basis *b) {
    if (p->builds != b->builds) {
        start_books(p, b);
    }
}

static bool rebuild(policy *p, basis *b, const vec4 *x, solver_rebuild_cause cause) {
    const bool ok = basis_build(b, x, cause);
    notice_build(p, b);
    return ok;
}

typedef enum { SURVEY_CHANGING, SURVEY_CHEAP, SURVEY_ALL } survey_scope;

// Patches the basis where that is enough, and otherwise sets `needs_rebuild`.
static bool survey(basis *b, const vec4 *x, survey_scope scope, bool *needs_rebuild) {
    model *m = b->m;
    bool any = b->patch.count > 0 || scope != SURVEY_CHANGING, edited = false;
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        const bool cheap = t->host.count * t->host.arity <= m->ctx->vertex_count + 16;
        t->selected =
            t->edited || t->host.update || scope == SURVEY_ALL || (cheap && scope == SURVEY_CHEAP);
        any |= t->selected;
        edited |= t->edited;
    }
    patch_report report = {.fits = true};
    if (any && !patch_survey(b, x, &report)) {
        return false;
    }
    // Each stiff vertex that the basis lacks costs about an iteration.
    *needs_rebuild =
        report.softened || (!report.fits && (edited || report.missing >= policy_rebuild_cost(b)));
    for (term *t = m->terms; t < m->terms + m->term_count; t++) {
        t->edited &= t->patched || *needs_rebuild;
    }
    return true;
}

static bool any_edit(const basis *b) {
    bool edited = basis_repinned(b);
    for (int k = 0; k < b->m->term_count; k++) {
        edited |= b->m->terms[k].edited;
    }
    return edited;
}

bool policy_begin(policy *p, basis *b, const vec4 *x) {
    const solver_options *o = b->options;
    notice_build(p, b);
    if (!b->built) {
        return rebuild(p, b, x, SOLVER_REBUILD_FIRST);
    }
    p->iterations = 0;
    p->surveyed_all = false;
    p->solve_work = p->solve_digits = 0;
    if (p->due && !o->defer_rebuilds && !is_adaptive(b)) {
        return rebuild(p, b, x, SOLVER_REBUILD_SCHEDULE);
    }
    bool edited = basis_outdated(b);
    if (b->patch.capacity == 0) {
        edited |= any_edit(b);
    } else if (!edited || o->defer_rebuilds) {
        bool unpatched;
        if (!survey(b, x, SURVEY_CHEAP, &unpatched)) {
            return false;
        }
        edited |= unpatched;
    }
    p->due |= edited;
    return !edited || o->defer_rebuilds || rebuild(p, b, x, SOLVER_REBUILD_EDIT);
}

static void record(policy *p, basis *b, double progress) {
    double *logs = p->log_residuals;
    const double now = log10(fmin(fmax(progress, 0.3), 1e300));
    memmove(logs + 1, logs, POLICY_WINDOW * sizeof *logs);
    logs[0] = p->iterations > 0 ? fmin(now, logs[1]) : now;
    if (p->iterations > 0) {
        const int span = MIN(p->iterations, POLICY_WINDOW);
        b->stats->contraction = pow(10, (logs[0] - logs[span]) / span);
        p->solve_work += 1;
        p->solve_digits += logs[1] - logs[0];
    }
}

// Whether going on at the recent pace looks dearer than a rebuild. The estimate is trusted only
// once a good part of a rebuild's cost has been spent, which bounds the loss where a rebuild does
// not help.
static bool too_slow(const policy *p, const basis *b) {
    const double cost = policy_rebuild_cost(b), digits = p->log_residuals[0];
    const double remaining = digits / fmax(-log10(b->stats->contraction), 1e-9);
    // In doubles a basis saves little over Newton's method, so a hard solve becomes that.
    if (b->too_coarse && b->stats->factorizations >= 2 && p->iterations >= 1) {
        return true;
    }
    return p->spent >= fmax(0.3 * cost, 2) && remaining > 0.7 * cost + 1.5 * digits;
}

bool policy_adapt(policy *p, basis *b, const vec4 *x, double progress, double step,
                  policy_verdict *verdict) {
    notice_build(p, b);
    record(p, b, progress);
    p->spent = p->iterations == 0 ? 0 : p->spent + 1 + log2(1 / fmax(step, 1e-9));
    const int updates = b->stats->basis_updates;
    const bool slow = is_adaptive(b) && too_slow(p, b);
    const bool unseen = slow && !p->surveyed_all && p->solves > 0;
    // One iteration into a solve, x is near its answer, so a basis built now is a step younger.
    const bool drifted = p->due && p->iterations == 1 && policy_may_rebuild(b);
    bool needs_rebuild = drifted;
    if (!drifted && b->patch.capacity > 0 &&
        !survey(b, x, unseen ? SURVEY_ALL : SURVEY_CHANGING, &needs_rebuild)) {
        return false;
    }
    const bool patched = b->stats->basis_updates > updates;
    p->surveyed_all |= slow;
    needs_rebuild |= slow && !(unseen && patched);
    p->due |= needs_rebuild;
    const bool rebuilds = needs_rebuild && policy_may_rebuild(b);
    *verdict = (policy_verdict){patched || rebuilds, !rebuilds ? SOLVER_REBUILD_NONE
                                                     : drifted ? SOLVER_REBUILD_DRIFT
                                                               : SOLVER_REBUILD_SLOW};
    return true;
}

void policy_proceed(policy *p, basis *b, double progress, policy_verdict verdict) {
    if (verdict.rebuild != SOLVER_REBUILD_NONE) {
        start_books(p, b);
    }
    if (verdict.changed) {
        p->iterations = 0;
        p->spent = 0;
        record(p, b, progress);
    }
    p->iterations++;
}

bool policy_recover(policy *p, basis *b, const vec4 *x, bool *changed) {
    *changed =
        policy_may_rebuild(b) && memcmp(x, b->pose, b->m->ctx->vertex_count * sizeof *x) != 0;
    return !*changed || rebuild(p, b, x, SOLVER_REBUILD_SLOW);
}

// A basis's mean cost a solve, its rebuild included, falls until a solve costs more than that mean.
// That is the best time to rebuild. A basis that is poor but no longer getting worse is caught by
// adding up what it has lost against the best recent pace.
void policy_end(policy *p, basis *b, double progress) {
    notice_build(p, b);
    record(p, b, progress);
    p->solves++;
    if (is_adaptive(b) && p->solve_work > 0) {
        const double cost = policy_rebuild_cost(b), pace = p->solve_work / fmax(p->solve_digits, 1);
        p->work += p->solve_work;
        p->digits += fmax(p->solve_digits, 1);
        p->best_pace = p->best_pace > 0 ? fmin(1.01 * p->best_pace, pace) : pace;
        p->due |=
            pace * p->digits >= cost + p->work || p->work - p->best_pace * p->digits >= 3 * cost;
    }
    if (b->options->basis_policy == SOLVER_POLICY_PERIODIC) {
        p->due |= p->solves >= b->options->rebuild_interval;
    }
    b->stats->rebuild_due = p->due;
}
