#include "basis/policy.h"

#include <float.h>

// ---- Costs: measured nanoseconds on one core, of which only the ratios matter ----

// For each entry of an element's gradient and of its Hessian, from a packed term and from a plain
// one.
static const double PACKED_GRADIENT = 0.6, PLAIN_GRADIENT = 2, PACKED_HESSIAN = 0.25,
                    PLAIN_HESSIAN = 1;
static const double VECTOR_PASSES = 15;     // of an iteration, for each vertex
static const double SELECTED_INVERSE = 2.5; // a rebuild with it, over one without
static const double LOCAL_BLOCKS = 3;       // computing them, over assembling the Hessian
// jgs2 is slow even with an exact basis, so a rebuild gains it this many times less.
static const double JGS2_HANDICAP = 100;

// Under contact a new basis must be condensed again, and saves fewer iterations, so a rebuild
// counts this many times over.
static const double PRESSED = 2;
// Likewise one that needs repair, which takes several tries and every element's eigenvalues.
static const double REPAIR_COST = 4;

// ---- Within a solve ----

// The contraction is trusted once this share of a rebuild has been spent, and this many iterations,
// which bounds the loss where a rebuild does not help.
static const double TRIAL_SHARE = 0.3, LEAST_TRIAL = 2;
// Where a time step goes far, its straight steps stress a body that should bend. A basis built
// while this many digits remain holds that false stress and gains little, so the old one gets
// longer.
static const double FAR_DIGITS = 3, FAR_TRIAL_SHARE = 1.25;
// A rebuild also serves later solves, so this solve is charged only a share of it. A host that
// spreads rebuilds cares for each solve's own time.
static const double CHARGED_SHARE = 0.7;
static const double FRESH_WORK_PER_DIGIT = 1.5; // what a new basis is expected to need
// A solve overshoots its bound by chance, so progress past this is not counted.
static const double LEAST_PROGRESS = 0.3;
static const double SLOWEST = 1e-9; // digits an iteration, and share of a step: keeps counts finite

// A guide is wrong at its own pose too, and only the history that a rebuild would drop makes up for
// that. So near that pose its basis is tried for this many rebuilds' worth of iterations.
static const double NEAR_POSE = 0.1, GUIDED_TRIAL = 3;

// ---- Across solves ----

// The best rate is forgotten by this factor a solve, since the motion may have got harder.
static const double FORGETTING = 1.01;
// A basis that is poor but steady is rebuilt once it has lost this many rebuilds against that rate.
static const double MOST_LOSS = 3;

static bool is_adaptive(const policy *p) {
    return p->options->basis_policy == SOLVER_POLICY_ADAPTIVE;
}

bool policy_may_rebuild(const policy *p) { return is_adaptive(p) && !p->options->defer_rebuilds; }

static bool spreads_rebuilds(const policy *p) {
    return p->options->rebuild_steps > 1 && policy_may_rebuild(p) && !p->must_rebuild_at_once;
}

double policy_rebuild_cost(const policy *p) {
    const basis *b = p->b;
    const model *m = b->m;
    double gradient = 0, hessian = 0;
    EACH_TERM(m, t) {
        const double size = t->passing ? 0 : t->host.arity * m->ctx->dimension;
        const bool packed = t->host.flags & SOLVER_TERM_PACKED;
        if (model_counts_term(m, t, false)) {
            gradient += t->host.count * size * (packed ? PACKED_GRADIENT : PLAIN_GRADIENT);
        }
        if (model_counts_term(m, t, true)) {
            hessian += t->host.count * size * size * (packed ? PACKED_HESSIAN : PLAIN_HESSIAN);
        }
    }
    double iteration = gradient + VECTOR_PASSES * m->ctx->vertex_count + b->facts.solve_cost;
    double rebuild = hessian + b->facts.compute_cost;
    if (b->plan.loop) {
        rebuild *= SELECTED_INVERSE;
    }
    if (b->plan.loop && p->options->block_refresh == SOLVER_BLOCKS_EACH_ITERATION) {
        iteration += LOCAL_BLOCKS * hessian;
    }
    if (b->repair > 0) {
        rebuild *= REPAIR_COST;
    } else if (m->contacts.mean_load > 0 && m->contacts.spring == 0) {
        rebuild *= PRESSED;
    }
    if (p->options->method == SOLVER_JGS2) {
        rebuild *= JGS2_HANDICAP;
    }
    return rebuild / (iteration + 1);
}

static void start_counts(policy *p) { p->counts = (policy_counts){.builds = p->b->builds}; }

// Others may have built the basis, as to check an answer.
static void notice_build(policy *p) {
    if (p->counts.builds != p->b->builds) {
        start_counts(p);
        p->must_rebuild_at_once = p->found_indefinite = false;
    }
}

static bool rebuild(policy *p, const vec4 *x, solver_rebuild_cause cause) {
    const bool ok = basis_build(p->b, x, cause);
    notice_build(p);
    return ok;
}

// ---- Stiffness that the basis lacks ----

// Which terms are looked over: those that have been edited or have an update callback; the small
// ones too; or all.
typedef enum { SCAN_CHANGING, SCAN_SMALL, SCAN_ALL } scan_scope;

// Patches the basis where that is enough, and otherwise sets `needs_more`.
static bool scan(policy *p, const vec4 *x, scan_scope scope, bool *needs_more) {
    basis *b = p->b;
    const model *m = b->m;
    bool any = !patch_is_empty(b->patch) || scope != SCAN_CHANGING, edited = false;
    EACH_TERM(m, t) {
        term_record *record = snapshot_record(m, &b->held, t);
        record->selected = record->edited || t->host.update || scope == SCAN_ALL ||
                           (scope == SCAN_SMALL && term_is_small(m->ctx, &t->host));
        any |= record->selected;
    }
    patch_report report = {.fits = true};
    if (any && !patch_scan(b, x, &report)) {
        return false;
    }
    EACH_TERM(m, t) {
        const term_record *record = snapshot_record(m, &b->held, t);
        edited |= record->edited && record->patched;
    }
    // Each stiff vertex that the basis lacks costs about an iteration.
    *needs_more =
        report.softened || (!report.fits && (edited || report.missing >= policy_rebuild_cost(p)));
    EACH_TERM(m, t) {
        term_record *record = snapshot_record(m, &b->held, t);
        record->edited &= record->patched || *needs_more;
    }
    return true;
}

static bool has_any_edit(const basis *b) {
    bool edited = basis_repinned(b);
    for (int k = 0; k < b->held.records.count; k++) {
        edited |= b->held.records.at[k].edited;
    }
    return edited;
}

static bool has_lost_material(const basis *b) {
    bool lost = false;
    for (int k = 0; k < b->held.records.count; k++) {
        lost |= b->held.records.at[k].edited && b->held.records.at[k].lost_elements;
    }
    return lost;
}

// Sets `edited` if the host has changed more than a patch can hold.
static bool find_edits(policy *p, const vec4 *x, bool *edited) {
    const basis *b = p->b;
    *edited = basis_outdated(b) || has_lost_material(b);
    if (!b->plan.patches) {
        *edited |= has_any_edit(b);
        return true;
    }
    if (*edited && !p->options->defer_rebuilds) {
        return true;
    }
    bool unpatched;
    const bool ok = scan(p, x, SCAN_SMALL, &unpatched);
    *edited |= ok && unpatched;
    return ok;
}

// A pose that has served its time is not worth keeping.
static bool take_edits(policy *p, const vec4 *x) {
    bool done = false;
    p->took_edits = true;
    if (is_adaptive(p) && (!p->counts.due || p->options->defer_rebuilds) &&
        !basis_refactor(p->b, x, false, &done)) {
        return false;
    }
    return done || rebuild(p, x, SOLVER_REBUILD_EDIT);
}

bool policy_begin(policy *p, const vec4 *x) {
    basis *b = p->b;
    policy_counts *c = &p->counts;
    const bool defers = p->options->defer_rebuilds;
    notice_build(p);
    p->found_indefinite = p->took_edits = p->refactored_part = false;
    if (!b->built) {
        return rebuild(p, x, SOLVER_REBUILD_FIRST);
    }
    if (!snapshot_follow_terms(b->m, &b->held)) {
        return false;
    }
    c->iterations = 0;
    c->scanned_all = false;
    c->solve_work = c->solve_digits = 0;
    if (!basis_is_whole(b)) {
        return take_edits(p, x);
    }
    if (c->due && !defers && !is_adaptive(p)) {
        return rebuild(p, x, SOLVER_REBUILD_SCHEDULE);
    }
    bool edited;
    if (!find_edits(p, x, &edited)) {
        return false;
    }
    if (edited && !defers) {
        return take_edits(p, x);
    }
    c->due |= edited;
    return true;
}

// ---- Slow solves ----

static void record_progress(policy *p, double progress) {
    policy_counts *c = &p->counts;
    double *logs = c->log_residuals;
    const double now = log10(fmin(fmax(progress, LEAST_PROGRESS), DBL_MAX));
    memmove(logs + 1, logs, POLICY_WINDOW * sizeof *logs);
    logs[0] = c->iterations > 0 ? fmin(now, logs[1]) : now;
    if (c->iterations > 0) {
        const int span = MIN(c->iterations, POLICY_WINDOW);
        p->b->stats->contraction = pow(10, (logs[0] - logs[span]) / span);
        c->solve_work += 1;
        c->solve_digits += logs[1] - logs[0];
    }
}

void policy_restart_measure(policy *p) { p->counts.iterations = 0; }

// Whether going on at the recent rate looks dearer than a rebuild.
static bool is_too_slow(const policy *p) {
    const basis *b = p->b;
    const policy_counts *c = &p->counts;
    // In doubles a basis saves little over Newton's method, so a hard solve becomes that.
    if (b->too_coarse && !b->plan.loop && b->stats->factorizations >= 2 && c->iterations >= 1) {
        return true;
    }
    const double cost = policy_rebuild_cost(p), digits = c->log_residuals[0];
    const double remaining = digits / fmax(-log10(b->stats->contraction), SLOWEST);
    const double charged = spreads_rebuilds(p) ? cost : CHARGED_SHARE * cost;
    const double trial = b->m->weight > 0 && digits > FAR_DIGITS ? FAR_TRIAL_SHARE : TRIAL_SHARE;
    return c->spent >= fmax(trial * cost, LEAST_TRIAL) &&
           remaining > charged + FRESH_WORK_PER_DIGIT * digits;
}

// Whether any edge has turned or stretched by over NEAR_POSE since the basis's pose.
static bool has_left_pose(const basis *b, const vec4 *x) {
    const graph *g = &b->m->material;
    const vec4 *pose = b->held.pose;
    for (int v = 0; v < b->m->ctx->vertex_count; v++) {
        for (int edge = g->start[v]; edge < g->start[v + 1] && g->neighbour[edge] < v; edge++) {
            const vec4 then = pose[g->neighbour[edge]] - pose[v];
            const vec4 change = x[g->neighbour[edge]] - x[v] - then;
            if (vec4_dot(change, change) > NEAR_POSE * NEAR_POSE * vec4_dot(then, then)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_guides_fault(const policy *p, const vec4 *x) {
    return p->b->m->guides > 0 && p->counts.spent < GUIDED_TRIAL * policy_rebuild_cost(p) &&
           !has_left_pose(p->b, x);
}

// Keeps the old basis if the Hessian here is indefinite, unless the solve has lasted too long for
// that. Sets `done` unless a rebuild is still needed.
static bool try_without_repair(policy *p, const vec4 *x, bool *done) {
    basis *b = p->b;
    bool finished = false;
    if (!basis_begin_rebuild(b, x)) {
        return false;
    }
    *done = b->rebuilding;
    if (b->rebuilding && !basis_continue_rebuild(b, 1, SOLVER_REBUILD_SLOW, &finished)) {
        return false;
    }
    p->found_indefinite = *done && !finished;
    return true;
}

// The cheapest first: whatever may take a rebuild's place, then the drifted part alone, then all.
static bool renew(policy *p, const vec4 *x, solver_rebuild_cause cause) {
    basis *b = p->b;
    const bool only_deformed =
        b->held.material_edits == b->m->material_edits && !basis_repinned(b) && !basis_outdated(b);
    bool done = false;
    if (only_deformed && p->substitute && !p->substitute(p->substitute_data, b->held.pose, &done)) {
        return false;
    }
    if (!done && only_deformed && !p->refactored_part && !basis_refactor(b, x, true, &done)) {
        return false;
    }
    p->refactored_part |= done;
    if (!done && spreads_rebuilds(p) && !p->found_indefinite && !try_without_repair(p, x, &done)) {
        return false;
    }
    const bool ok = done || rebuild(p, x, cause);
    start_counts(p);
    return ok;
}

bool policy_adapt(policy *p, const vec4 *x, double progress, double step, bool *changed) {
    basis *b = p->b;
    policy_counts *c = &p->counts;
    notice_build(p);
    if (!snapshot_follow_terms(b->m, &b->held)) {
        return false;
    }
    record_progress(p, progress);
    c->spent = c->iterations == 0 ? 0 : c->spent + 1 + log2(1 / fmax(step, SLOWEST));
    const bool slow = is_adaptive(p) && is_too_slow(p) && !is_guides_fault(p, x);
    // The host may have stiffened something behind the solver's back.
    const bool unseen = slow && !c->scanned_all && c->solves > 0;
    // One iteration into a solve, x is near its answer, so a basis built now is a step younger.
    const bool drifted =
        c->due && c->iterations == 1 && policy_may_rebuild(p) && !spreads_rebuilds(p);
    const int updates = b->stats->basis_updates;
    bool needs_rebuild = drifted;
    if (!drifted && b->plan.patches &&
        !scan(p, x, unseen ? SCAN_ALL : SCAN_CHANGING, &needs_rebuild)) {
        return false;
    }
    const bool patched = b->stats->basis_updates > updates;
    b->version += patched;
    c->scanned_all |= slow;
    needs_rebuild |= slow && !(unseen && patched);
    c->due |= needs_rebuild;
    const bool waits = p->found_indefinite && c->spent < REPAIR_COST * policy_rebuild_cost(p);
    const bool rebuilds = needs_rebuild && policy_may_rebuild(p) && !waits;
    if (rebuilds && !renew(p, x, drifted ? SOLVER_REBUILD_DRIFT : SOLVER_REBUILD_SLOW)) {
        return false;
    }
    *changed = patched || rebuilds;
    if (*changed) {
        c->iterations = 0;
        c->spent = 0;
        record_progress(p, progress);
    }
    c->iterations++;
    return true;
}

bool policy_widen(policy *p, const vec4 *x, bool *changed) {
    *changed = policy_may_rebuild(p) && !p->b->facts.exact;
    p->b->too_coarse |= *changed;
    return !*changed || rebuild(p, x, SOLVER_REBUILD_SLOW);
}

bool policy_take_springs(policy *p, const vec4 *x, bool *changed) {
    *changed = policy_may_rebuild(p);
    return !*changed || rebuild(p, x, SOLVER_REBUILD_EDIT);
}

bool policy_recover(policy *p, const vec4 *x, bool *changed) {
    const basis *b = p->b;
    *changed =
        policy_may_rebuild(p) && memcmp(x, b->held.pose, b->m->ctx->vertex_count * sizeof *x) != 0;
    return !*changed || rebuild(p, x, SOLVER_REBUILD_SLOW);
}

// ---- Drift ----

// A basis's mean cost a solve, its rebuild included, falls until a solve costs more than that mean.
// That is the best time to rebuild.
static void count_solve(policy *p) {
    policy_counts *c = &p->counts;
    const double cost = policy_rebuild_cost(p), digits = fmax(c->solve_digits, 1);
    const double rate = c->solve_work / digits, least = p->least_work_per_digit;
    c->work += c->solve_work;
    c->digits += digits;
    p->least_work_per_digit = least > 0 ? fmin(FORGETTING * least, rate) : rate;
    c->due |= rate * c->digits >= cost + c->work;
    c->due |= c->work - p->least_work_per_digit * c->digits >= MOST_LOSS * cost;
}

// The first solve assembles, and the others share the factorisation.
static bool pay_instalment(policy *p, const vec4 *x) {
    basis *b = p->b;
    bool finished = false;
    const double share = 1 / (double)(p->options->rebuild_steps - 1);
    if (!(b->rebuilding ? basis_continue_rebuild(b, share, SOLVER_REBUILD_DRIFT, &finished)
                        : basis_begin_rebuild(b, x))) {
        return false;
    }
    p->must_rebuild_at_once = !b->rebuilding && !finished;
    notice_build(p);
    return true;
}

bool policy_end(policy *p, const vec4 *x, double progress) {
    policy_counts *c = &p->counts;
    notice_build(p);
    record_progress(p, progress);
    c->solves++;
    if (is_adaptive(p) && c->solve_work > 0) {
        count_solve(p);
    }
    if (p->options->basis_policy == SOLVER_POLICY_PERIODIC) {
        c->due |= c->solves >= p->options->rebuild_interval;
    }
    // Edits come in runs, and the next would undo an instalment.
    const bool ok = !c->due || !spreads_rebuilds(p) || p->took_edits || pay_instalment(p, x);
    p->b->stats->rebuild_due = c->due;
    return ok;
}
