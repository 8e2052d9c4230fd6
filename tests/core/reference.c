#include "core/reference.h"

enum { MAX_SIZE = 3 * SOLVER_MAX_ARITY, MAX_PARAMETERS = 64 };

static void subtract_multiple(int count, double multiple, const double *from, double *to) {
    for (int k = 0; multiple != 0 && k < count; k++) {
        to[k] -= multiple * from[k];
    }
}

bool gauss_solve(int n, double *A, int width, double *B) {
    bool definite = true;
    for (int k = 0; k < n; k++) {
        definite &= A[k * n + k] > 0;
        for (int i = k + 1; i < n; i++) {
            const double multiple = A[k * n + i] / A[k * n + k];
            subtract_multiple(n - i, multiple, A + k * n + i, A + i * n + i);
            subtract_multiple(width, multiple, B + k * width, B + i * width);
        }
    }
    for (int k = n - 1; k >= 0; k--) {
        for (int i = k + 1; i < n; i++) {
            subtract_multiple(width, A[k * n + i], B + i * width, B + k * width);
        }
        for (int j = 0; j < width; j++) {
            B[k * width + j] /= A[k * n + k];
        }
    }
    return definite;
}

// A batch of one element, in either layout.
static struct {
    _Alignas(64) double x[MAX_SIZE * SOLVER_LANES], parameters[MAX_PARAMETERS * SOLVER_LANES];
    double energy[SOLVER_LANES], gradient[MAX_SIZE * SOLVER_LANES];
    double hessian[MAX_SIZE * MAX_SIZE * SOLVER_LANES];
    int elements[SOLVER_LANES];
} one;

static double add_element(const problem *p, const solver_term *t, int e, const double *x, double *g,
                          double *H) {
    const int n = t->arity * p->d, step = t->flags & SOLVER_TERM_PACKED ? SOLVER_LANES : 1;
    int place[MAX_SIZE];
    for (int k = 0; k < n; k++) {
        place[k] = p->d * t->stencils[e * t->arity + k / p->d] + k % p->d;
    }
    for (int lane = 0; lane < step; lane++) {
        one.elements[lane] = e;
        for (int k = 0; k < n; k++) {
            one.x[k * step + lane] = x[place[k]];
        }
        for (int k = 0; k < t->parameter_count; k++) {
            one.parameters[k * step + lane] = t->parameters[e * t->parameter_count + k];
        }
    }
    one.energy[0] = 0;
    memset(one.gradient, 0, n * sizeof(double));
    memset(one.hessian, 0, sizeof(double) * n * n);
    const solver_batch batch = {sizeof batch,
                                1,
                                one.elements,
                                one.x,
                                one.x,
                                one.parameters,
                                one.energy,
                                one.gradient,
                                H ? one.hessian : NULL,
                                p->h,
                                NULL};
    expect_equal(t->evaluate(t->user, &batch), 0);
    for (int i = 0; i < n; i++) {
        if (g) {
            g[place[i]] += one.gradient[i * step];
        }
        for (int j = 0; H && j < n; j++) {
            H[place[i] * p->size + place[j]] += one.hessian[(i > j ? i * n + j : j * n + i) * step];
        }
    }
    return one.energy[0];
}

static double load(const problem *p, int k) {
    return p->forces[k] + p->masses[k / p->d] * p->gravity[k % p->d];
}

static double inertia(const problem *p, int k) {
    return p->h > 0 ? p->masses[k / p->d] / (p->h * p->h) : 0;
}

double reference_energy(const problem *p, const double *x, double *g, double *H) {
    double energy = 0;
    for (int k = 0; k < p->size; k++) {
        const double lag = x[k] - p->predicted[k];
        energy += inertia(p, k) * lag * lag / 2 - load(p, k) * x[k];
        if (g) {
            g[k] = inertia(p, k) * lag - load(p, k);
        }
        if (H) {
            memset(H + k * p->size, 0, p->size * sizeof *H);
            H[k * p->size + k] = inertia(p, k);
        }
    }
    for (const solver_term *t = p->terms; t < p->terms + p->term_count; t++) {
        for (int e = 0; e < t->count; e++) {
            energy += add_element(p, t, e, x, g, H);
        }
    }
    return energy;
}

double reference_total_energy(problem *p) {
    p->h = 0;
    double energy = reference_energy(p, p->x, NULL, NULL);
    for (int k = 0; k < p->size; k++) {
        energy += p->masses[k / p->d] * p->v[k] * p->v[k] / 2;
    }
    return energy;
}

bool reference_newton_step(const problem *p, const double *x, double *dx) {
    const int n = p->size;
    double *H = calloc(n * n + 1, sizeof *H);
    reference_energy(p, x, dx, H);
    for (int k = 0; k < n; k++) {
        const bool stays = is_pinned(p, k) || H[k * n + k] == 0;
        for (int j = 0; stays && j < n; j++) {
            H[k * n + j] = H[j * n + k] = j == k;
        }
        dx[k] = stays ? 0 : -dx[k];
    }
    const bool definite = gauss_solve(n, H, 1, dx);
    free(H);
    return definite;
}

residuals reference_residuals(const problem *p) {
    double *g = numbers(p->size), norm = 0, unbalanced = 0, acting = 0;
    reference_energy(p, p->x, g, NULL);
    for (int v = 0; v < p->n; v++) {
        double own = 0, internal = 0, external = 0;
        for (int k = p->d * v; k < p->d * (v + 1); k++) {
            own = hypot(own, is_pinned(p, k) ? 0 : g[k]);
            external = hypot(external, is_pinned(p, k) ? 0 : load(p, k));
            internal =
                hypot(internal, g[k] + load(p, k) - inertia(p, k) * (p->x[k] - p->predicted[k]));
        }
        norm = hypot(norm, own);
        unbalanced += own;
        acting += internal + external;
    }
    return (residuals){norm, unbalanced > 0 ? unbalanced / fmax(acting, unbalanced) : 0};
}

double reference_error(const problem *p) {
    double *x = numbers(p->size), *dx = numbers(p->size);
    for (int k = 0; k < p->size; k++) {
        x[k] = is_pinned(p, k) ? p->targets[k] : p->x[k];
    }
    for (int round = 0; round < 20 && reference_newton_step(p, x, dx); round++) {
        subtract_multiple(p->size, -1, dx, x);
        // Newton's next step would be about the square of this one.
        if (distance(p->size, dx, NULL) <= 1e-7 * p->diagonal) {
            return distance(p->size, x, p->x) / p->diagonal;
        }
    }
    return INFINITY;
}

bool expect_solved_or_slow(const problem *p, solver_options options, bool easy) {
    if (easy || options.method <= SOLVER_NEWTON || p->stats.status == SOLVER_CONVERGED) {
        return expect_solved(p);
    }
    expect_equal(p->stats.status, SOLVER_ITERATION_LIMIT);
    expect_equal(p->stats.iterations, options.max_iterations);
    expect_between(p->stats.residual / reference_residuals(p).norm, 0.99, 1.01);
    return false;
}
