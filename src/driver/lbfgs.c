#include "driver/lbfgs.h"

#include "linalg/vector.h"

bool lbfgs_allocate(context *ctx, lbfgs *l) {
    if (l->memory.newest) {
        return true;
    }
    l->count = 0;
    for (int k = 0; k < LBFGS_PAIRS; k++) {
        TAKE_VERTICES(ctx, &l->memory, l->s[k]);
        TAKE_VERTICES(ctx, &l->memory, l->y[k]);
    }
    const bool ok = !l->memory.failed;
    if (!ok) {
        arena_clear(ctx, &l->memory);
    }
    return ok;
}

void lbfgs_deflate(context *ctx, lbfgs *l, const vec4 *g, vec4 *q) {
    double weights[LBFGS_PAIRS];
    vector_dots(ctx, l->count, (const vec4 *const *)l->s, g, l->alpha);
    for (int i = l->count - 1; i >= 0; i--) {
        for (int j = i + 1; j < l->count; j++) {
            l->alpha[i] -= l->alpha[j] * l->sy[i][j];
        }
        l->alpha[i] /= l->sy[i][i];
        weights[i] = -l->alpha[i];
    }
    vector_combine(ctx, 1, g, l->count, weights, (const vec4 *const *)l->y, q);
}

void lbfgs_complete(context *ctx, const lbfgs *l, vec4 *z) {
    double weights[LBFGS_PAIRS];
    vector_dots(ctx, l->count, (const vec4 *const *)l->y, z, weights);
    for (int i = 0; i < l->count; i++) {
        for (int j = 0; j < i; j++) {
            weights[i] += weights[j] * l->sy[j][i];
        }
        weights[i] = l->alpha[i] - weights[i] / l->sy[i][i];
    }
    vector_combine(ctx, -1, z, l->count, weights, (const vec4 *const *)l->s, z);
}

static void drop_oldest(lbfgs *l) {
    vec4 *s = l->s[0], *y = l->y[0];
    l->count--;
    for (int i = 0; i < l->count; i++) {
        l->s[i] = l->s[i + 1];
        l->y[i] = l->y[i + 1];
        memcpy(l->sy[i], l->sy[i + 1] + 1, l->count * sizeof(double));
    }
    l->s[l->count] = s;
    l->y[l->count] = y;
}

void lbfgs_record(context *ctx, lbfgs *l, double step, const vec4 *direction, const vec4 *g_before,
                  const vec4 *g_after) {
    if (l->count == LBFGS_PAIRS) {
        drop_oldest(l);
    }
    const int k = l->count;
    double dots[LBFGS_PAIRS];
    vector_rescale(ctx, step, direction, l->s[k]);
    vector_add(ctx, g_after, -1, g_before, l->y[k]);
    vector_dots(ctx, k + 1, (const vec4 *const *)l->s, l->y[k], dots);
    for (int i = 0; i <= k; i++) {
        l->sy[i][k] = dots[i];
    }
    l->count += dots[k] > 0; // a pair without curvature would turn directions uphill
}
