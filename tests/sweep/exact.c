#include "sweep/exact.h"

#include "core/reference.h"

typedef long double real;
enum { MOST_COORDINATES = 120, MOST_ROUNDS = 60 };

typedef struct {
    real g[MOST_COORDINATES], H[MOST_COORDINATES][MOST_COORDINATES];
} derivatives;

static void cross(const real *a, const real *b, real *product) {
    for (int i = 0; i < 3; i++) {
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

static real dot(const real *a, const real *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static real cofactors(real A[3][3], real cofactor[3][3]) {
    for (int i = 0; i < 3; i++) {
        cross(A[(i + 1) % 3], A[(i + 2) % 3], cofactor[i]);
    }
    return dot(A[0], cofactor[0]);
}

// Sets the gradients of the corners' shape functions, and returns the volume.
static real shape_of(const problem *p, const int *corners, real slopes[4][3]) {
    real edges[3][3];
    for (int k = 0; k < 9; k++) {
        edges[k / 3][k % 3] =
            (real)p->rest[3 * corners[k / 3 + 1] + k % 3] - p->rest[3 * corners[0] + k % 3];
    }
    const real determinant = cofactors(edges, slopes + 1);
    for (int i = 0; i < 3; i++) {
        slopes[0][i] = 0;
        for (int a = 1; a < 4; a++) {
            slopes[a][i] /= determinant;
            slopes[0][i] -= slopes[a][i];
        }
    }
    return fabsl(determinant) / 6;
}

// With F = I + D: P = mu (F - cof F) + (lambda + mu) (J - 1) cof F, each part free of cancellation.
static void add_element(const sample *s, int element, const real *u, derivatives *d) {
    const int *corners = s->p->elements + 4 * element;
    real slopes[4][3], D[3][3] = {0}, F[3][3], small[3][3], cofactor[3][3], P[3][3];
    const real volume = shape_of(s->p, corners, slopes);
    const real mu = volume * s->parts[s->part_of[element]].young / 2.6L, bulk = 2.5L * mu;
    for (int k = 0; k < 27; k++) {
        const int a = k / 9 + 1, i = k / 3 % 3;
        D[i][k % 3] += (u[3 * corners[a] + i] - u[3 * corners[0] + i]) * slopes[a][k % 3];
    }
    const real trace = D[0][0] + D[1][1] + D[2][2], determinant = cofactors(D, small);
    const real pressure = bulk * (trace + small[0][0] + small[1][1] + small[2][2] + determinant);
    for (int k = 0; k < 9; k++) {
        const int i = k / 3, j = k % 3;
        const real change = (i == j) * trace - D[j][i] + small[i][j];
        F[i][j] = (i == j) + D[i][j];
        cofactor[i][j] = (i == j) + change;
        P[i][j] = mu * (D[i][j] - change) + pressure * cofactor[i][j];
    }
    for (int row = 0; row < 12; row++) {
        const int a = row / 3, i = row % 3;
        d->g[3 * corners[a] + i] += dot(P[i], slopes[a]);
        for (int column = 0; column < 12; column++) {
            const int b = column / 3, j = column % 3;
            real normal[3];
            cross(slopes[a], slopes[b], normal);
            const real twist = i == j ? 0 : (j == (i + 1) % 3 ? 1 : -1) * dot(F[3 - i - j], normal);
            d->H[3 * corners[a] + i][3 * corners[b] + j] +=
                (i == j) * mu * dot(slopes[a], slopes[b]) + (pressure - mu) * twist +
                bulk * dot(cofactor[i], slopes[a]) * dot(cofactor[j], slopes[b]);
        }
    }
}

static void differentiate(const exact_motion *motion, const real *u, derivatives *d) {
    const problem *p = motion->s->p;
    const real h = motion->s->h;
    memset(d, 0, sizeof *d);
    for (int e = 0; e < p->element_count; e++) {
        add_element(motion->s, e, u, d);
    }
    for (int k = 0; k < p->size; k++) {
        const real mass = p->masses[k / 3], inertia = h > 0 ? mass / (h * h) : 0;
        d->g[k] += inertia * (u[k] - motion->u[k] - h * motion->v[k]) - mass * p->gravity[k % 3];
        d->H[k][k] += inertia;
    }
    for (int k = 0; k < p->size; k++) {
        for (int j = 0; (is_pinned(p, k) || p->masses[k / 3] == 0) && j < p->size; j++) {
            d->H[k][j] = d->H[j][k] = j == k;
            d->g[k] = 0;
        }
    }
}

// Leaves Newton's step, negated, in g.
static void eliminate(int n, real damping, derivatives *d) {
    for (int k = 0; k < n; k++) {
        d->H[k][k] *= 1 + damping;
    }
    for (int k = 0; k < n; k++) {
        for (int i = k + 1; i < n; i++) {
            const real multiple = d->H[k][i] / d->H[k][k];
            for (int j = i; multiple != 0 && j < n; j++) {
                d->H[i][j] -= multiple * d->H[k][j];
            }
            d->g[i] -= multiple * d->g[k];
        }
    }
    for (int k = n - 1; k >= 0; k--) {
        for (int j = k + 1; j < n; j++) {
            d->g[k] -= d->H[k][j] * d->g[j];
        }
        d->g[k] /= d->H[k][k];
    }
}

exact_motion exact_start(const sample *s) {
    const exact_motion motion = {s, scratch(s->p->size, sizeof(real)),
                                 scratch(s->p->size, sizeof(real))};
    assert_true(s->p->size <= MOST_COORDINATES);
    for (int k = 0; k < s->p->size; k++) {
        motion.v[k] = s->velocity[k];
    }
    return motion;
}

static bool is_negligible(const sample *s, const real *step, const real *u) {
    bool negligible = true;
    for (const sample_part *part = s->parts; part < s->parts + s->part_count; part++) {
        real largest = 0, moved = 0;
        for (int k = 3 * part->first_vertex; k < 3 * part->end_vertex; k++) {
            largest = fmaxl(largest, isfinite(step[k]) ? fabsl(step[k]) : INFINITY);
            moved = fmaxl(moved, fabsl(u[k]));
        }
        negligible &= largest <= 1e-6L * moved + 1e-20L * part->size;
    }
    return negligible;
}

// Damped steps shed the strain that rounding or a straight step has left, which would otherwise
// stiffen the Hessian against turning.
static bool settle(const exact_motion *motion, real *u) {
    static derivatives d;
    const int n = motion->s->p->size;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const bool damped = round % 3 != 2;
        differentiate(motion, u, &d);
        eliminate(n, damped ? 1e-9L : 0, &d);
        for (int k = 0; k < n; k++) {
            u[k] -= d.g[k];
        }
        if (!damped && is_negligible(motion->s, d.g, u)) {
            return true;
        }
    }
    return false;
}

// Where a part's velocity is the same all over and nothing holds it, it moves as a point does.
static void place_unstrained_parts(const exact_motion *motion, real *u) {
    const sample *s = motion->s;
    const real h = s->h;
    for (const sample_part *part = s->parts; part < s->parts + s->part_count && !s->joined;
         part++) {
        const bool flies = part->hold == HOLD_FREE && part->start <= LAUNCH_STRAIGHT;
        const bool rests = part->start == LAUNCH_NONE && s->p->gravity[2] == 0;
        for (int k = 3 * part->first_vertex; (flies || rests) && k < 3 * part->end_vertex; k++) {
            u[k] = motion->u[k] + h * (motion->v[k] + h * s->p->gravity[k % 3]);
        }
    }
}

bool exact_step(exact_motion *motion, const double *x) {
    const problem *p = motion->s->p;
    real u[MOST_COORDINATES] = {0};
    for (int k = 0; k < p->size; k++) {
        u[k] = (real)x[k] - p->rest[k];
    }
    place_unstrained_parts(motion, u);
    const bool found = settle(motion, u);
    for (int k = 0; k < p->size; k++) {
        motion->v[k] = motion->s->h > 0 ? (u[k] - motion->u[k]) / motion->s->h : 0;
        motion->u[k] = u[k];
    }
    return found;
}
