#include "linalg/vector.h"
#include "methods/engine.h"
#include "model/excerpt.h"
#include "model/strain.h"

// A small or slender body's own basis is cheap enough to rebuild. The cost is in iterations.
enum { LEAST_VERTICES = 1000, LEAST_REBUILD_COST = 15 };
enum { SIZE_RATIO = 10, MOST_ITERATIONS = 20 };

// The squared strain in a hot spot is at least this many times that outside it.
static const float contrast = 4;

typedef struct inner_solver {
    arena memory;
    excerpt region;
    engine e;
} inner_solver;

static void drop_inner(context *ctx, hot_spot *spot) {
    inner_solver *inner = spot->inner;
    if (inner) {
        if (inner->e.ctx) {
            engine_release(&inner->e);
        }
        arena_clear(ctx, &inner->region.memory);
        arena_clear(ctx, &inner->memory);
    }
    spot->inner = NULL;
}

void hot_spot_clear(context *ctx, hot_spot *spot) {
    drop_inner(ctx, spot);
    arena_clear(ctx, &spot->memory);
    *spot = (hot_spot){0};
}

// Passes on the inner solver's error, unless the outer one has recorded its own.
static bool give_up(engine *e) {
    const context *own = &e->hot.inner->region.ctx;
    if (own->error) {
        context_record(e->ctx, own->error, "%s", own->message);
    }
    drop_inner(e->ctx, &e->hot);
    return false;
}

static bool make_inner(engine *e, float least) {
    arena memory = {0};
    inner_solver *inner = e->hot.inner = arena_take(e->ctx, &memory, 1, sizeof *inner);
    if (!inner) {
        return false;
    }
    inner->memory = memory;
    if (!excerpt_choose(&e->model, e->hot.strain, least, &inner->region) ||
        !engine_init(&inner->region.ctx, &inner->e) ||
        !excerpt_fill(&inner->region, e->now.x, &inner->e.model)) {
        return give_up(e);
    }
    engine_configure(&inner->e, &e->options);
    inner->e.basis.is_inner = true;
    return true;
}

// Whether the vertices whose strain is above `level` also have nearly all of the residual. That is
// what the basis failed to answer, and without it an inner solver does not repay its cost.
static bool holds_residual(const engine *e, float level) {
    double missed = 0;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        missed += e->hot.strain[v] > level ? 0 : vec4_dot(e->now.g[v], e->now.g[v]);
    }
    return sqrt(missed) < 0.2 * e->now.norm;
}

static bool choose_inner(engine *e, bool *made) {
    hot_spot *spot = &e->hot;
    const int n = e->ctx->vertex_count;
    strain_measure(&e->model, e->basis.pose, e->now.x, spot->strain, spot->strain + n);
    float inside = 0, outside = 0;
    for (int v = 0; v < n; v++) {
        const bool held = spot->inner && excerpt_frees(&spot->inner->region, v);
        inside = MAX(inside, held ? spot->strain[v] : 0);
        outside = MAX(outside, held ? 0 : spot->strain[v]);
    }
    const float level = strain_level(&e->model, spot->strain, n / SIZE_RATIO);
    *made = outside > contrast * level && holds_residual(e, level);
    if (*made || inside < contrast * outside) {
        drop_inner(e->ctx, spot);
    }
    return !*made || make_inner(e, level);
}

static bool may_have_one(const engine *e) {
    return e->options.method == SOLVER_CC && !e->basis.is_inner && engine_uses_lbfgs(e) &&
           !e->options.no_line_search && policy_may_rebuild(&e->basis) &&
           basis_has_closed_form(&e->basis) && !e->model.watched &&
           e->ctx->vertex_count >= LEAST_VERTICES &&
           policy_rebuild_cost(&e->basis) >= LEAST_REBUILD_COST;
}

bool hot_spot_review(engine *e, bool *made) {
    hot_spot *spot = &e->hot;
    *made = false;
    // After an edit, only a rebuild will do.
    if (!may_have_one(e) || e->basis.term_version != e->model.term_version ||
        basis_repinned(&e->basis) || basis_outdated(&e->basis)) {
        return true;
    }
    if (!spot->strain && !TAKE(e->ctx, &spot->memory, spot->strain, 2 * e->ctx->vertex_count)) {
        hot_spot_clear(e->ctx, spot);
        return false;
    }
    return choose_inner(e, made);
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
    while (moved && inner->stats.iterations < MOST_ITERATIONS &&
           engine_progress(inner, &inner->now) > 1 && inner->now.total > inner->now.roundoff) {
        if (!search_advance(inner, &moved)) {
            return false;
        }
    }
    inner->method->end(inner);
    return true;
}

bool hot_spot_settle(engine *e, double enough) {
    inner_solver *inner = e->hot.inner;
    if (inner && !(may_have_one(e) && excerpt_is_current(&inner->region))) {
        drop_inner(e->ctx, &e->hot);
    }
    if (!e->hot.inner) {
        return true;
    }
    excerpt_read(&inner->region, &inner->e.model, e->now.x, e->direction, inner->e.now.x,
                 inner->e.direction);
    if (!minimize(&inner->e, enough)) {
        return give_up(e);
    }
    if (inner->e.stats.iterations > 0) {
        excerpt_write(&inner->region, &inner->e.model, inner->e.now.x, e->now.x, e->direction);
    }
    e->stats.local_iterations += inner->e.stats.iterations;
    return true;
}
