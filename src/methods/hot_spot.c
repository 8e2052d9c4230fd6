#include "linalg/vector.h"
#include "methods/engine.h"
#include "model/excerpt.h"
#include "model/strain.h"

// A small or slender body's own basis is cheap enough to rebuild. The cost is in iterations.
enum { LEAST_VERTICES = 1000, LEAST_REBUILD_COST = 15 };
enum { SIZE_RATIO = 10, MOST_ITERATIONS = 20 };

// The squared strain in a hot spot is at least this many times that outside it.
static const float contrast = 4;

struct hot_spot {
    arena memory;
    excerpt region;
    engine e;
};

void hot_spot_drop(engine *e) {
    hot_spot *spot = e->hot;
    if (spot) {
        if (spot->e.ctx) {
            engine_release(&spot->e);
        }
        arena_clear(e->ctx, &spot->region.memory);
        arena_clear(e->ctx, &spot->memory);
    }
    e->hot = NULL;
}

// Passes on the inner solver's error, unless the outer one has recorded its own.
static bool give_up(engine *e) {
    const context *own = &e->hot->region.ctx;
    if (own->error) {
        context_record(e->ctx, own->error, "%s", own->message);
    }
    hot_spot_drop(e);
    return false;
}

static bool make(engine *e, const float *strain, float least) {
    arena memory = {0};
    hot_spot *spot = e->hot = arena_take(e->ctx, &memory, 1, sizeof *spot);
    if (!spot) {
        return false;
    }
    spot->memory = memory;
    if (!excerpt_choose(&e->model, strain, least, &spot->region) ||
        !engine_init(&spot->region.ctx, &spot->e) ||
        !excerpt_fill(&spot->region, e->now.x, &spot->e.model)) {
        return give_up(e);
    }
    engine_configure(&spot->e, &e->options);
    spot->e.basis.is_inner = true;
    return true;
}

// Whether the vertices whose strain is above `level` also have nearly all of the residual. That is
// what the basis failed to answer, and without it an inner solver does not repay its cost.
static bool holds_residual(const engine *e, const float *strain, float level) {
    double missed = 0;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        missed += strain[v] > level ? 0 : vec4_dot(e->now.g[v], e->now.g[v]);
    }
    return sqrt(missed) < 0.2 * e->now.norm;
}

// `strain` is scratch, of two numbers for each vertex.
static bool choose(engine *e, float *strain, bool *made) {
    const int n = e->ctx->vertex_count;
    strain_measure(&e->model, e->basis.pose, e->now.x, strain, strain + n);
    float inside = 0, outside = 0;
    for (int v = 0; v < n; v++) {
        const bool held = e->hot && excerpt_frees(&e->hot->region, v);
        inside = MAX(inside, held ? strain[v] : 0);
        outside = MAX(outside, held ? 0 : strain[v]);
    }
    const float level = strain_level(&e->model, strain, n / SIZE_RATIO);
    *made = outside > contrast * level && holds_residual(e, strain, level);
    if (*made || inside < contrast * outside) {
        hot_spot_drop(e);
    }
    return !*made || make(e, strain, level);
}

static bool may_have_one(const engine *e) {
    return e->options.method == SOLVER_CC && !e->basis.is_inner && engine_uses_lbfgs(e) &&
           !e->options.no_line_search && policy_may_rebuild(&e->basis) &&
           basis_has_closed_form(&e->basis) && !e->model.watched &&
           e->ctx->vertex_count >= LEAST_VERTICES &&
           policy_rebuild_cost(&e->basis) >= LEAST_REBUILD_COST;
}

bool hot_spot_review(engine *e, bool *made) {
    *made = false;
    // After an edit, only a rebuild will do.
    if (!may_have_one(e) || e->basis.term_version != e->model.term_version ||
        basis_repinned(&e->basis) || basis_outdated(&e->basis)) {
        return true;
    }
    arena scratch = {0};
    float *strain = arena_take(e->ctx, &scratch, (size_t)2 * e->ctx->vertex_count, sizeof *strain);
    const bool ok = strain && choose(e, strain, made);
    arena_clear(e->ctx, &scratch);
    return ok;
}

static bool minimize(engine *inner, double enough) {
    inner->stats = (solver_stats){0};
    inner->age = inner->leap_from = inner->failed_leaps = 0;
    if (!energy_evaluate(&inner->model, inner->now.x, 1, inner->direction, &inner->now)) {
        return false;
    }
    inner->options.force_tolerance = fmax(enough, 0.003 * inner->now.norm);
    bool moved = isfinite(inner->now.energy) && inner->now.norm > inner->options.force_tolerance;
    if (!moved) {
        return true;
    }
    if (!engine_begin_method(inner, inner->now.x)) {
        return false;
    }
    while (moved && inner->stats.iterations < MOST_ITERATIONS && engine_progress(inner) > 1 &&
           inner->now.total > inner->now.roundoff) {
        if (!search_advance(inner, &moved)) {
            return false;
        }
    }
    inner->method->end(inner);
    return true;
}

bool hot_spot_settle(engine *e, double enough) {
    if (e->hot && !(may_have_one(e) && excerpt_is_current(&e->hot->region))) {
        hot_spot_drop(e);
    }
    if (!e->hot) {
        return true;
    }
    const excerpt *region = &e->hot->region;
    engine *inner = &e->hot->e;
    excerpt_read(region, &inner->model, e->now.x, e->direction, inner->now.x, inner->direction);
    if (!minimize(inner, enough)) {
        return give_up(e);
    }
    if (inner->stats.iterations > 0) {
        excerpt_write(region, &inner->model, inner->now.x, e->now.x, e->direction);
    }
    e->stats.local_iterations += inner->stats.iterations;
    return true;
}
