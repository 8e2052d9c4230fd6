// Gauss-Seidel: each contact in turn finds its force, with the others' as they are.
#include "driver/coulomb.h"

#include "linalg/dense.h"

// They end early unless the error falls to this share in every so many.
static const double LEAST_GAIN = 0.8;
enum { GAIN_SWEEPS = 8 };

// `sums` has the forces' change so far, times the low rank's weights.
static vec4 move_of(const coulomb_problem *p, const coulomb_contact *c, const double *sums) {
    vec4 u = coulomb_part(c, p->u);
    for (const coulomb_share *s = c->shares; s < c->shares + c->share_count; s++) {
        u += vec4_load(c->rows, p->block_u + p->blocks.at[s->block].place + s->first);
    }
    for (int k = 0; k < p->rank; k++) {
        u += sums[k] * coulomb_part(c, p->columns + k * p->stride);
    }
    return u;
}

static vec4 better_force(const coulomb_contact *c, vec4 f, vec4 u) {
    const double(*A)[3] = c->own.m;
    const double load = A[0][0] > 0 ? MAX(0, f[0] - u[0] / A[0][0]) : f[0];
    const double across = MAX(A[1][1], A[2][2]) + fabs(A[1][2]) + 1e-3 * A[0][0];
    const vec4 slip = u + (load - f[0]) * (vec4){0, A[1][0], A[2][0]};
    vec4 trial = across > 0 ? f - slip / across : f;
    trial[0] = load;
    return coulomb_clamp(c, trial);
}

static void change_force(const context *ctx, coulomb_problem *p, const coulomb_contact *c,
                         vec4 change, double *sums) {
    double weights[3];
    vec4_store(3, change, weights);
    for (const coulomb_share *s = c->shares; s < c->shares + c->share_count; s++) {
        const coulomb_block *b = &p->blocks.at[s->block];
        dense_add_rows(ctx, c->rows, NULL, weights, b->A + s->first * b->stride, b->stride, b->size,
                       p->block_u + b->place);
    }
    for (int i = 0; i < c->rows; i++) {
        for (int k = 0; k < COULOMB_RANK; k++) {
            sums[k] += change[i] * p->weights[c->first + i][k];
        }
    }
}

// Each contact is judged just before its turn.
static double sweep_once(const context *ctx, coulomb_problem *p, double *sums) {
    const double mean = coulomb_mean_load(p, p->first_f);
    coulomb_standing now = {0};
    for (const coulomb_contact *c = p->contacts; c < p->contacts + p->count; c++) {
        const vec4 f = coulomb_part(c, p->f), u = move_of(p, c, sums), next = better_force(c, f, u);
        coulomb_judge(c, f, coulomb_part(c, p->first_f), c->stiffness * u, mean, &now);
        if (vec4_dot(next - f, next - f) > 0) {
            change_force(ctx, p, c, next - f, sums);
            vec4_store(c->rows, next, p->f + c->first);
        }
    }
    return coulomb_shortfall(p, now, COULOMB_CHANGE_SHARE);
}

double coulomb_sweep(const context *ctx, coulomb_problem *p, int most_sweeps) {
    double sums[COULOMB_RANK] = {0}, shortfall = INFINITY, earlier = INFINITY;
    for (int sweep = 1; sweep <= most_sweeps && shortfall > 1; sweep++) {
        shortfall = sweep_once(ctx, p, sums);
        if (sweep % GAIN_SWEEPS == 0) {
            if (shortfall > LEAST_GAIN * earlier) {
                break;
            }
            earlier = shortfall;
        }
    }
    for (const coulomb_contact *c = p->contacts; c < p->contacts + p->count; c++) {
        vec4_store(c->rows, move_of(p, c, sums), p->u + c->first);
    }
    return shortfall;
}
