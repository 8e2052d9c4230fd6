#include "driver/hot_spot.h"

#include "model/contact.h"
#include "model/strain.h"
#include "model/subdomain.h"

// A small or slender body's own basis is cheap enough to rebuild. The cost is in iterations.
enum { LEAST_VERTICES = 1000, LEAST_REBUILD_COST = 12 };
enum { SIZE_RATIO = 10 };      // of the body to a hot spot
enum { MOST_ITERATIONS = 20 }; // of one inner solve
static const double MOST_GAIN =
    0.003; // of its residual, which is all that the next outer move keeps
// The squared strain in a hot spot is at least this many times that outside it.
static const float CONTRAST = 4;
// What the basis has failed to answer is in the residual. An inner solver repays its cost only if
// less than this share of that lies outside it.
static const double MOST_MISSED = 0.2;

typedef struct hot_region {
    subdomain part;
    engine inner;
    engine_settings settings;
    arena memory;
    double force_share; // of what would be balance enough for the whole
} hot_region;

void hot_spot_drop(hot_spot *spot) {
    hot_region *region = spot->region;
    if (region) {
        if (region->inner.ctx) {
            engine_release(&region->inner);
        }
        subdomain_release(&region->part);
        arena_clear(spot->outer->ctx, &region->memory);
    }
    spot->region = NULL;
}

// Passes on the inner solver's error, unless the outer one has recorded its own.
static bool give_up(hot_spot *spot) {
    const context *own = &spot->region->part.ctx;
    if (own->error) {
        context_record(spot->outer->ctx, own->error, "%s", own->message);
    }
    hot_spot_drop(spot);
    return false;
}

static bool make(hot_spot *spot, const float *strain, float least) {
    engine *e = spot->outer;
    arena memory = {0};
    hot_region *region = spot->region = arena_take(e->ctx, &memory, 1, sizeof *region);
    if (!region) {
        return false;
    }
    region->memory = memory;
    region->force_share = 1;
    if (!subdomain_init(&region->part, e->m, e->now.x, strain, least) ||
        !engine_init(&region->inner, &region->part.m, &region->settings)) {
        return give_up(spot);
    }
    return true;
}

static bool holds_residual(const engine *e, const float *strain, float level) {
    double missed = 0;
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        missed += strain[v] > level ? 0 : vec4_dot(e->now.g[v], e->now.g[v]);
    }
    return sqrt(missed) < MOST_MISSED * e->now.norm;
}

// `strain` is scratch, of two numbers for each vertex.
static bool choose(hot_spot *spot, const vec4 *pose, float *strain, bool *made) {
    const engine *e = spot->outer;
    const int n = e->ctx->vertex_count;
    strain_measure(e->m, pose, e->now.x, strain, strain + n);
    float inside = 0, outside = 0;
    for (int v = 0; v < n; v++) {
        const bool within = spot->region && spot->region->part.frees[v];
        inside = MAX(inside, within ? strain[v] : 0);
        outside = MAX(outside, within ? 0 : strain[v]);
    }
    const float level = strain_level(e->m, strain, n / SIZE_RATIO);
    *made = outside > CONTRAST * level && holds_residual(e, strain, level);
    if (*made || inside < CONTRAST * outside) {
        hot_spot_drop(spot);
    }
    return !*made || make(spot, strain, level);
}

// Sheets go stale long before the solids beside them, so together they are the hot spot. It is
// never a part of one, whose guides do not name all the vertices round it. They are light, and must
// be balanced to their own weight for the outer iterations not to see them.
static bool choose_sheets(hot_spot *spot, float *marks, bool *made) {
    model *m = spot->outer->m;
    *made = !spot->region;
    if (!*made) {
        return true;
    }
    double mass = 0;
    model_mark_guided(m);
    for (int v = 0; v < m->ctx->vertex_count; v++) {
        marks[v] = (float)m->tally[v];
        mass += m->tally[v] * m->mass[v];
    }
    if (!make(spot, marks, 0)) {
        return false;
    }
    spot->region->force_share = mass > 0 ? mass / m->mass_total : 1;
    return true;
}

static bool is_worth_a_region(const engine *e) {
    const double cost = inverse_rebuild_cost(e->inverse);
    if (e->m->guides == 0) {
        return cost >= LEAST_REBUILD_COST;
    }
    return cost > 0 && !e->m->mostly_guided && !contacts_have_springs(e->m);
}

// Also drops a region that no longer fits.
static bool check_allowed(hot_spot *spot, bool *allowed) {
    const engine *e = spot->outer;
    *allowed = e->ctx->vertex_count >= LEAST_VERTICES && engine_uses_lbfgs(e) &&
               !engine_options(e)->no_line_search && is_worth_a_region(e);
    if (*allowed && !subdomain_is_possible(e->m, e->now.x, allowed)) {
        return false;
    }
    if (spot->region && !(*allowed && subdomain_is_current(&spot->region->part))) {
        hot_spot_drop(spot);
    }
    return true;
}

// When the basis is outdated: makes, keeps or drops the region, by the strain since its pose.
static bool review(void *data, const vec4 *pose, bool *made) {
    hot_spot *spot = data;
    bool allowed;
    *made = false;
    float *scratch = (float *)spot->outer->stress;
    if (!check_allowed(spot, &allowed)) {
        return false;
    }
    if (allowed && spot->outer->m->guides > 0) {
        return choose_sheets(spot, scratch, made);
    }
    return !allowed || choose(spot, pose, scratch, made);
}

static bool minimize(hot_spot *spot, double enough) {
    hot_region *region = spot->region;
    engine *inner = &region->inner;
    solver_options *o = &region->settings.options;
    region->settings = *spot->outer->settings;
    o->max_iterations = MOST_ITERATIONS;
    o->rebuild_steps = 0;
    engine_begin(inner, spot->outer->s.clock);
    if (!energy_evaluate(inner->m, inner->now.x, 1, inner->direction, &inner->now)) {
        return false;
    }
    o->force_tolerance = fmax(region->force_share * enough, MOST_GAIN * inner->now.norm);
    if (!isfinite(inner->now.energy) || inner->now.norm <= o->force_tolerance) {
        return true;
    }
    bool ok = engine_open_within(inner);
    while (ok && engine_is_active(inner)) {
        ok = inner->s.proposed ? engine_take(inner, 1, false) : engine_propose(inner);
    }
    return ok && engine_close(inner);
}

// That never raises the energy at the direction's end.
static bool correct(void *data, double enough) {
    hot_spot *spot = data;
    bool allowed;
    if (spot->region && !check_allowed(spot, &allowed)) {
        return false;
    }
    if (!spot->region) {
        return true;
    }
    engine *e = spot->outer, *inner = &spot->region->inner;
    subdomain *part = &spot->region->part;
    if (!subdomain_read(part, e->now.x, e->direction, inner->now.x, inner->direction) ||
        !minimize(spot, enough)) {
        return give_up(spot);
    }
    if (inner->s.stats.iterations > 0) {
        subdomain_write(part, inner->now.x, e->now.x, e->direction);
    }
    e->s.stats.local_iterations += inner->s.stats.iterations;
    return true;
}

void hot_spot_attach(hot_spot *spot, engine *e) {
    *spot = (hot_spot){.outer = e};
    e->setup.substitute = review;
    e->setup.substitute_data = spot;
    e->correct = correct;
    e->corrector_data = spot;
}
