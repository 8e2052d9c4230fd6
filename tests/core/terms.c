#include "core/terms.h"

// Adds k / 2 (c . x - offset)^2 to one element of n numbers.
static void add_square(const solver_batch *batch, int e, int n, double k, const double *c,
                       double offset) {
    double gap = -offset;
    for (int i = 0; i < n; i++) {
        gap += c[i] * batch->x[e * n + i];
    }
    batch->energy[e] += k / 2 * gap * gap;
    for (int i = 0; i < n; i++) {
        batch->gradient[e * n + i] += k * gap * c[i];
        for (int j = 0; batch->hessian && j <= i; j++) {
            batch->hessian[(e * n + i) * n + j] += k * c[i] * c[j];
        }
    }
}

static solver_term new_term(const problem *p, int arity, int count, double stiffness,
                            int (*evaluate)(void *user, const solver_batch *batch)) {
    term_data *own = scratch(1, sizeof *own);
    *own = (term_data){.d = p->d, .arity = arity, .stiffness = stiffness};
    rotation_by(p->d, 0, own->rotation);
    return (solver_term){.size = sizeof(solver_term),
                         .arity = arity,
                         .count = count,
                         .evaluate = evaluate,
                         .user = own,
                         .flags = SOLVER_TERM_THREAD_SAFE};
}

static int evaluate_ties(void *user, const solver_batch *batch) {
    const term_data *own = user;
    const int d = own->d;
    for (int k = 0; k < batch->count * d; k++) {
        double c[3 * SOLVER_MAX_ARITY] = {0};
        for (int a = 0; a < own->arity; a++) {
            c[d * a + k % d] = a % 2 ? -1 : 1;
        }
        add_square(batch, k / d, d * own->arity, own->stiffness, c, batch->parameters[k]);
    }
    return 0;
}

solver_term ties(const problem *p, int arity, int count, const int *stencils, double stiffness) {
    solver_term t = new_term(p, arity, count, stiffness, evaluate_ties);
    const size_t bytes = sizeof *stencils * arity * count;
    double *offsets = numbers(p->d * count);
    for (int k = 0; k < p->d * count; k++) {
        for (int a = 0; a < arity; a++) {
            offsets[k] +=
                (a % 2 ? -1 : 1) * p->rest[p->d * stencils[k / p->d * arity + a] + k % p->d];
        }
    }
    t.stencils = memcpy(scratch(bytes, 1), stencils, bytes);
    t.parameter_count = p->d;
    t.parameters = offsets;
    return t;
}

static int evaluate_truss(void *user, const solver_batch *batch) {
    const term_data *own = user;
    const int d = own->d;
    for (int e = 0; e < batch->count; e++) {
        const double *edge = batch->parameters + d * e;
        double c[6] = {0}, square = 0;
        for (int i = 0; i < d; i++) {
            for (int j = 0; j < d; j++) {
                c[i] += own->rotation[3 * i + j] * edge[j];
            }
            c[d + i] = -c[i];
            square += edge[i] * edge[i];
        }
        add_square(batch, e, 2 * d, own->stiffness / square, c, square);
    }
    return 0;
}

solver_term truss(const problem *p, double stiffness) {
    const int corners = p->d + 1, count = p->element_count * corners * p->d / 2;
    int *ends = scratch(2 * count, sizeof *ends), *next = ends;
    for (int k = 0; k < p->element_count * corners; k++) {
        for (int other = k - k % corners; other < k; other++) {
            *next++ = p->elements[k];
            *next++ = p->elements[other];
        }
    }
    solver_term t = ties(p, 2, count, ends, stiffness);
    t.evaluate = evaluate_truss;
    return t;
}

static int evaluate_floor(void *user, const solver_batch *batch) {
    const term_data *own = user;
    const double up[] = {0, 0, 1};
    for (int e = 0; e < batch->count; e++) {
        if (batch->x[own->d * (e + 1) - 1] <= own->height) {
            add_square(batch, e, own->d, own->stiffness, up + 3 - own->d, own->height);
        }
    }
    return 0;
}

solver_term penalty_floor(const problem *p, double height, double stiffness) {
    solver_term t = new_term(p, 1, p->n, stiffness, evaluate_floor);
    t.stencils = random_permutation(p->n);
    ((term_data *)t.user)->height = height;
    return t;
}

void rotation_by(int d, double angle, double rotation[9]) {
    const double *u = d == 3 ? (double[]){2. / 7, 3. / 7, 6. / 7} : (double[]){0, 0, 1};
    const double c = d > 1 ? cos(angle) : 1, s = d > 1 ? sin(angle) : 0;
    const double cross[9] = {0, -u[2], u[1], u[2], 0, -u[0], -u[1], u[0], 0};
    for (int k = 0; k < 9; k++) {
        rotation[k] = c * (k % 4 == 0) + s * cross[k] + (1 - c) * u[k / 3] * u[k % 3];
    }
}

void move_rigidly(const problem *p, const double rotation[9], double shift, double *vector) {
    const double *before = copy_of(p->size, vector);
    for (int k = 0; k < p->size; k++) {
        vector[k] = shift;
        for (int j = 0; j < p->d; j++) {
            vector[k] += rotation[3 * (k % p->d) + j] * before[k - k % p->d + j];
        }
    }
}

static int watch(void *user, const solver_stats *stats, const double *x) {
    witness *w = user;
    if (w->calls++ == 0) {
        w->first_energy = w->energy = w->lowest_energy = stats->energy;
    }
    expect_equal(stats->status, SOLVER_UNFINISHED);
    expect(isfinite(stats->energy + stats->residual + stats->relative_residual));
    w->worst_rise = fmax(w->worst_rise, stats->energy - w->energy);
    w->energy = stats->energy;
    w->lowest_energy = fmin(w->lowest_energy, stats->energy);
    memcpy(w->x, x, w->p->size * sizeof *x);
    return w->cancel_at >= 0 && stats->iterations >= w->cancel_at;
}

witness *witness_attach(problem *p, int cancel_at) {
    witness *w = scratch(1, sizeof *w);
    *w = (witness){.p = p, .cancel_at = cancel_at, .x = numbers(p->size)};
    expect_ok(p, solver_set_trace(p->solver, watch, w, 1));
    return w;
}

int watch_idly(void *user, solver_update *update) {
    (void)user, (void)update;
    return 0;
}
