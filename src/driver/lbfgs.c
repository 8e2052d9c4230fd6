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

void lbfgs_release(context *ctx, lbfgs *l) {
    arena_clear(ctx, &l->memory);
    arena_clear(ctx, &l->answer_memory);
    *l = (lbfgs){0};
}

// Turns each s . q into its alpha.
static void run_first_loop(const lbfgs *l, double *alpha) {
    for (int i = l->count - 1; i >= 0; i--) {
        for (int j = i + 1; j < l->count; j++) {
            alpha[i] -= alpha[j] * l->sy[i][j];
        }
        alpha[i] /= l->sy[i][i];
    }
}

// Turns each y . P (q - sum of alpha y) into the weight of its s.
static void run_second_loop(const lbfgs *l, const double *alpha, double *weights) {
    for (int i = 0; i < l->count; i++) {
        for (int j = 0; j < i; j++) {
            weights[i] += weights[j] * l->sy[j][i];
        }
        weights[i] = alpha[i] - weights[i] / l->sy[i][i];
    }
}

bool lbfgs_direct(context *ctx, const lbfgs *l, inverse *inv, const inverse_moment *now,
                  const vec4 *g, vec4 *direction) {
    const vec4 *const *s = (const vec4 *const *)l->s, *const *y = (const vec4 *const *)l->y;
    double alpha[LBFGS_PAIRS] = {0}, weights[LBFGS_PAIRS];
    if (l->count > 0) {
        vector_dots(ctx, l->count, s, g, alpha);
        run_first_loop(l, alpha);
        for (int i = 0; i < l->count; i++) {
            weights[i] = -alpha[i];
        }
        vector_combine(ctx, 1, g, l->count, weights, y, direction);
    }
    if (!inverse_apply(inv, now, l->count > 0 ? direction : g, direction)) {
        return false;
    }
    vector_dots(ctx, l->count, y, direction, weights);
    run_second_loop(l, alpha, weights);
    vector_combine(ctx, -1, direction, l->count, weights, s, direction);
    return true;
}

bool lbfgs_answer(context *ctx, lbfgs *l, inverse *inv, const inverse_moment *now,
                  const vec4 *newest) {
    for (int k = 0; l->count > 0 && k < LBFGS_PAIRS && !l->answers[LBFGS_PAIRS - 1]; k++) {
        TAKE_VERTICES(ctx, &l->answer_memory, l->answers[k]);
    }
    if (l->answer_memory.failed) {
        arena_clear(ctx, &l->answer_memory);
        return false;
    }
    l->answered = l->version == inverse_version(inv) ? MIN(l->answered, l->count) : 0;
    l->version = inverse_version(inv);
    for (; l->answered < l->count; l->answered++) {
        const int k = l->answered;
        if (newest && k == l->count - 1) {
            vector_copy(ctx, newest, l->answers[k]);
        } else if (!inverse_apply(inv, now, l->y[k], l->answers[k])) {
            return false;
        }
        vector_dots(ctx, k + 1, (const vec4 *const *)l->y, l->answers[k], l->yPy[k]);
        for (int i = 0; i < k; i++) {
            l->yPy[i][k] = l->yPy[k][i];
        }
    }
    return true;
}

void lbfgs_weigh_update(const lbfgs *l, const double *products, double *weights) {
    double alpha[LBFGS_PAIRS] = {0};
    memcpy(alpha, products, l->count * sizeof *alpha);
    run_first_loop(l, alpha);
    for (int i = 0; i < l->count; i++) {
        weights[i] = products[l->count + i];
        for (int j = 0; j < l->count; j++) {
            weights[i] -= l->yPy[i][j] * alpha[j];
        }
        weights[l->count + i] = -alpha[i];
    }
    run_second_loop(l, alpha, weights);
}

void lbfgs_direct_from(context *ctx, const lbfgs *l, const vec4 *base, const double *products,
                       const vec4 *z, vec4 *direction) {
    const int n = l->count;
    const vec4 *group[2 * LBFGS_PAIRS + 1];
    double weights[2 * LBFGS_PAIRS + 1];
    for (int k = 0; k < n; k++) {
        group[k] = l->s[k];
        group[n + k] = l->answers[k];
    }
    lbfgs_weigh_update(l, products, weights);
    group[2 * n] = base;
    weights[2 * n] = -1;
    vector_combine(ctx, -1, z, 2 * n + (base != NULL), weights, group, direction);
}

static void drop_oldest(lbfgs *l) {
    vec4 *s = l->s[0], *y = l->y[0], *answer = l->answers[0];
    l->count--;
    l->answered = MAX(l->answered - 1, 0);
    for (int i = 0; i < l->count; i++) {
        l->s[i] = l->s[i + 1];
        l->y[i] = l->y[i + 1];
        l->answers[i] = l->answers[i + 1];
        memcpy(l->yPy[i], l->yPy[i + 1] + 1, l->count * sizeof(double));
        memcpy(l->sy[i], l->sy[i + 1] + 1, l->count * sizeof(double));
    }
    l->s[l->count] = s;
    l->y[l->count] = y;
    l->answers[l->count] = answer;
}

void lbfgs_record(context *ctx, lbfgs *l, double step, const vec4 *direction, const vec4 *g_before,
                  const vec4 *g_after) {
    if (l->count == LBFGS_PAIRS) {
        drop_oldest(l);
    }
    const int k = l->count;
    l->answered = MIN(l->answered, k);
    double dots[LBFGS_PAIRS];
    vector_rescale(ctx, step, direction, l->s[k]);
    vector_add(ctx, g_after, -1, g_before, l->y[k]);
    vector_dots(ctx, k + 1, (const vec4 *const *)l->s, l->y[k], dots);
    for (int i = 0; i <= k; i++) {
        l->sy[i][k] = dots[i];
    }
    l->count += dots[k] > 0; // a pair without curvature would turn directions uphill
}
