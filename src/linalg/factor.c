#include "linalg/factor.h"

#include "base/tasks.h"

// Past a gigabyte of doubles, even the first factor is computed in single precision.
static const double seed_entry_limit = 1 << 27;

static void drop_exact(context *ctx, factor *f) {
    cholesky_destroy(ctx, f->exact);
    f->exact = NULL;
}

static void drop_packed(context *ctx, factor *f) {
    arena_clear(ctx, &f->refresh.memory);
    arena_clear(ctx, &f->narrow.memory);
}

void factor_clear(context *ctx, factor *f) {
    drop_exact(ctx, f);
    drop_packed(ctx, f);
    arena_clear(ctx, &f->s.memory);
    arena_clear(ctx, &f->memory);
    *f = (factor){0};
}

// A vertex that was fixed after the analysis stays in the factor, as rows of the identity.
static bool analyse(context *ctx, factor *f, const factor_request *request) {
    bool current = f->s.column && f->pattern_version == request->pattern_version;
    for (int k = f->s.size; current && k < ctx->vertex_count; k++) {
        current = request->fixed[f->s.order[k]] == all_axes(ctx->dimension);
    }
    if (current) {
        return true;
    }
    drop_exact(ctx, f);
    drop_packed(ctx, f);
    if ((!f->scale && !TAKE(ctx, &f->memory, f->scale, ctx->vertex_count)) ||
        !symbolic_analyse(ctx, request->pattern, request->fixed, &f->s)) {
        return false;
    }
    f->pattern_version = request->pattern_version;
    f->seeded &= !f->s.reordered;
    return true;
}

static bool find_scale(factor *f, const factor_request *request) {
    const int d = f->s.dimension;
    bool positive = true;
    for (int c = 0; c < f->s.size; c++) {
        const int v = f->s.order[c];
        for (int axis = 0; axis < d; axis++) {
            const bool fixed = request->fixed[v] >> axis & 1;
            const double entry = request->values[graph_diagonal_entry(request->pattern, v, axis)];
            positive &= fixed || entry > 0;
            f->scale[c][axis] = fixed ? 0 : 1 / sqrt(entry);
        }
    }
    return positive;
}

static void read_doubles(const void *source, int column, int row, int height, float *to) {
    const double *from = (const double *)source + (size_t)column * height;
    for (int r = row; r < height; r++) {
        *to++ = (float)from[r];
    }
}

static void pack_exact(void *data, int k, int worker) {
    factor *f = data;
    for (int j = 0; j < f->narrow.nodes[k].panel_count; j++) {
        packed_store_panel(&f->narrow, k, j, read_doubles, cholesky_columns(f->exact, k), worker);
    }
}

static bool compute(context *ctx, factor *f, const factor_request *request, bool *definite) {
    const scaled_matrix A = {request->values, f->scale, request->shift};
    const bool by_cholmod =
        !request->pack || (!f->seeded && !request->skips_seed && f->s.nonzeros <= seed_entry_limit);
    if (!request->pack) {
        drop_packed(ctx, f);
    } else if (!f->narrow.memory.newest && !(packed_create(ctx, &f->s, request->pose, &f->narrow) &&
                                             frontal_create(ctx, &f->narrow, &f->refresh))) {
        return false;
    } else {
        turning_reset(&f->narrow.turned, f->scale);
    }
    if (!by_cholmod) {
        drop_exact(ctx, f);
        *definite = frontal_factor(ctx, &f->refresh, &A);
        return true;
    }
    f->exact = f->exact ? f->exact : cholesky_create(ctx, &f->s);
    if (!f->exact || !cholesky_factor(ctx, f->exact, &A, request->blas_threads, definite)) {
        return false;
    }
    if (*definite && request->pack) {
        tasks_run(ctx, f->s.supernode_count, pack_exact, f);
        drop_exact(ctx, f);
    }
    return true;
}

bool factor_compute(context *ctx, factor *f, const factor_request *request, bool *definite) {
    bool ok = analyse(ctx, f, request);
    *definite = ok && find_scale(f, request);
    if (*definite && f->s.size > 0) {
        ok = compute(ctx, f, request, definite);
    }
    if (!ok) {
        factor_clear(ctx, f);
        return false;
    }
    f->is_packed = request->pack;
    f->seeded |= *definite;
    return true;
}

static bool solve(context *ctx, factor *f, bool rotated, const vec4 *b, vec4 *x) {
    for (int k = f->s.size; k < ctx->vertex_count; k++) {
        x[f->s.order[k]] = (vec4){0};
    }
    if (f->s.size > 0 && f->is_packed) {
        packed_solve(ctx, &f->narrow, rotated, b, x);
        return true;
    }
    return f->s.size == 0 || cholesky_solve(ctx, f->exact, f->scale, b, x);
}

bool factor_solve(context *ctx, factor *f, const vec4 *b, vec4 *x) {
    return solve(ctx, f, false, b, x);
}

bool factor_solve_turned(context *ctx, factor *f, const vec4 *b, vec4 *x) {
    return solve(ctx, f, true, b, x);
}

bool factor_selected_inverse(context *ctx, const factor *f, double *values) {
    return f->s.size == 0 || cholesky_selected_inverse(ctx, f->exact, &f->s, f->scale, values);
}

double factor_least_pivot(const factor *f) { return f->exact ? cholesky_least_pivot(f->exact) : 1; }
