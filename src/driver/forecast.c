#include "driver/forecast.h"

#include "linalg/vector.h"

// The fit is drawn towards "as last time" by this share, which also keeps its weights bounded.
static const double PULL = 1e-6;
// After an impact the fit is of no use. A forecast whose square is this many times the latest is
// wild.
static const double WILD = 4;

bool forecast_init(context *ctx, arena *memory, forecast *f) {
    for (int k = 0; k <= FORECAST_ORDER; k++) {
        TAKE_VERTICES(ctx, memory, f->past[k]);
    }
    return !memory->failed;
}

void forecast_append(context *ctx, forecast *f, double scale, const vec4 *after,
                     const vec4 *before) {
    vec4 *newest = f->past[FORECAST_ORDER];
    for (int i = FORECAST_ORDER; i > 0; i--) {
        f->past[i] = f->past[i - 1];
        memcpy(f->dots[i] + 1, f->dots[i - 1], FORECAST_ORDER * sizeof(double));
    }
    f->past[0] = newest;
    f->count = MIN(f->count + 1, FORECAST_ORDER + 1);
    vector_combine(ctx, scale, after, before != NULL, (double[]){-1}, &before, newest);
    vector_dots(ctx, f->count, (const vec4 *const *)f->past, newest, f->dots[0]);
    for (int i = 1; i < f->count; i++) {
        f->dots[i][0] = f->dots[0][i];
    }
}

void forecast_recount(context *ctx, forecast *f, int count) {
    f->count = count;
    for (int i = 0; i < count; i++) {
        vector_dots(ctx, count, (const vec4 *const *)f->past, f->past[i], f->dots[i]);
    }
}

int forecast_weights(const forecast *f, double weights[FORECAST_ORDER]) {
    const int n = f->count - 1;
    double rows[FORECAST_ORDER * (FORECAST_ORDER + 1)];
    const double pull = PULL * f->dots[0][0];
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            rows[i * (n + 1) + j] = f->dots[i + 1][j + 1] + (i == j) * pull;
        }
        rows[i * (n + 1) + n] = f->dots[i + 1][0] + (i == 0) * pull;
    }
    weights[0] = 1;
    if (n < 1 || dense_eliminate(n, n + 1, rows, 0) < n) {
        return MIN(f->count, 1);
    }
    double square = 0;
    for (int k = 0; k < n * n; k++) {
        square += rows[k / n * (n + 1) + n] * f->dots[k / n][k % n] * rows[k % n * (n + 1) + n];
    }
    if (square > WILD * fmax(f->dots[0][0], f->dots[1][1])) {
        return 0;
    }
    for (int i = 0; i < n; i++) {
        weights[i] = rows[i * (n + 1) + n];
    }
    return n;
}

double forecast_miss(context *ctx, const forecast *f, double scale, const vec4 *after,
                     const vec4 *before, vec4 *scratch) {
    double weights[FORECAST_ORDER];
    const int terms = forecast_weights(f, weights);
    vector_combine(ctx, -scale, after, 1, (double[]){-1}, &before, scratch);
    const double size = vector_dot(ctx, scratch, scratch);
    vector_combine(ctx, 1, scratch, terms, weights, (const vec4 *const *)f->past, scratch);
    const double miss = vector_dot(ctx, scratch, scratch);
    return miss > 0 ? sqrt(miss / size) : 0;
}
