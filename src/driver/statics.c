#include "driver/statics.h"

#include "linalg/vector.h"

static const double FIRST_INCREMENT = 0.5, LEAST_INCREMENT = 1.0 / 16;

void statics_clear(engine *e, load_path *path) {
    if (path->first) {
        vector_copy(e->ctx, path->load, e->m->load);
    }
    arena_clear(e->ctx, &path->memory);
    *path = (load_path){0};
}

static bool lay_path(engine *e, load_path *path) {
    context *ctx = e->ctx;
    TAKE(ctx, &path->memory, path->load, ctx->vertex_count);
    TAKE(ctx, &path->memory, path->targets, ctx->vertex_count);
    TAKE(ctx, &path->memory, path->unbalanced, ctx->vertex_count);
    TAKE(ctx, &path->memory, path->reached, ctx->vertex_count);
    if (!TAKE(ctx, &path->memory, path->first, ctx->vertex_count)) {
        return false;
    }
    vector_copy(ctx, e->m->load, path->load);
    vector_copy(ctx, e->targets, path->targets);
    vector_copy(ctx, e->now.x, path->first);
    vector_copy(ctx, e->m->start, path->reached);
    if (!engine_evaluate(e, e->m->start)) {
        return false;
    }
    vector_copy(ctx, e->now.g, path->unbalanced);
    path->increment = FIRST_INCREMENT;
    return true;
}

static double next_share(const load_path *path) { return fmin(1, path->done + path->increment); }

static bool try_increment(engine *e, const load_path *path) {
    model *m = e->m;
    const double left = 1 - next_share(path);
    for (int v = 0; v < e->ctx->vertex_count; v++) {
        m->load[v] = path->load[v] + left * path->unbalanced[v];
        e->targets[v] = path->targets[v] + left * (m->start[v] - path->targets[v]);
    }
    return engine_resume(e, path->reached);
}

// The host gets an answer to its own load: the last increment's, or else the undivided attempt's.
static bool leave_path(engine *e, load_path *path) {
    bool ok = true;
    if (path->done < 1) {
        vector_copy(e->ctx, path->load, e->m->load);
        e->s.offset = energy_offset(e->m);
        ok = engine_evaluate(e, path->first);
    }
    statics_clear(e, path);
    path->used = true;
    return ok;
}

bool statics_review(engine *e, load_path *path) {
    const solver_status status = e->s.stats.status;
    if (!path->first) {
        const bool subdivides =
            status == SOLVER_STALLED && !path->used && !engine_options(e)->no_subdivision;
        return !subdivides || (lay_path(e, path) && try_increment(e, path));
    }
    if (status == SOLVER_STALLED) {
        path->increment /= 2;
    } else if (status == SOLVER_CONVERGED || status == SOLVER_PRECISION_LIMIT) {
        path->done = next_share(path);
        vector_copy(e->ctx, e->now.x, path->reached);
    } else {
        return leave_path(e, path);
    }
    const bool goes_on = path->done < 1 && path->increment >= LEAST_INCREMENT;
    return goes_on ? try_increment(e, path) : leave_path(e, path);
}
