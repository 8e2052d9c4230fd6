// Newton's method on Alart and Curnier's equations, which sorts the contacts into open, sticking
// and slipping ones. A is nearly singular, and Newton's method alone can cycle. So it runs in
// stages, in each of which the contacts also give way by (f - kept f) / k. A stage that fails is
// tried with a softer k, for which the problem is easy, and one that succeeds is followed by a
// stiffer one.
#include "driver/coulomb.h"

#include "linalg/dense.h"

// The stiffest k, over a contact's own stiffness, and over 1 / A as far as A's digits allow.
static const double STIFFEST = 100, SINGLE_RANGE = 3e5, DOUBLE_RANGE = 1e13;
static const double STIFFENING = 10, SOFTENING = 4;
static const double STAGE_SHARE = 0.05; // of its change, that a stage may leave as error
enum { STAGE_STEPS = 10, MOST_STEPS = 120 };

static bool write_matrix(context *ctx, coulomb_problem *p) {
    if (!BUFFER_DIRTY(ctx, &p->dense_memory, PART(p->A, p->rows * p->stride),
                      PART(p->system, p->rows * p->stride))) {
        return false;
    }
    const coulomb_contact *end = p->contacts + p->count;
    for (const coulomb_block *b = p->blocks.at; b != list_end(p->blocks); b++) {
        memset(p->block_rows + b->place, -1, b->size * sizeof *p->block_rows);
    }
    for (const coulomb_contact *c = p->contacts; c < end; c++) {
        for (int k = 0; k < c->share_count * c->rows; k++) {
            const coulomb_share *s = &c->shares[k / c->rows];
            p->block_rows[p->blocks.at[s->block].place + s->first + k % c->rows] =
                c->first + k % c->rows;
        }
    }
    memset(p->A, 0, p->rows * p->stride * sizeof *p->A);
    for (const coulomb_block *b = p->blocks.at; b != list_end(p->blocks); b++) {
        const int *rows = p->block_rows + b->place;
        for (int r = 0; r < b->size; r++) {
            for (int s = 0; rows[r] >= 0 && s < b->size; s++) {
                if (rows[s] >= 0) {
                    p->A[rows[r] * p->stride + rows[s]] += b->A[r * b->stride + s];
                }
            }
        }
    }
    for (int r = 0; r < p->rows; r++) {
        dense_add_rows(ctx, p->rank, NULL, p->weights[r], p->columns, p->stride, p->rows,
                       p->A + r * p->stride);
    }
    return true;
}

static double diagonal_of(const coulomb_contact *c) {
    return fabs(c->own.m[0][0] + c->own.m[1][1] + c->own.m[2][2]) / c->rows;
}

// Sets each k to `range` / A, and returns whether all have reached their stiffest.
static bool choose_springs(const coulomb_problem *p, double range) {
    const double widest = p->exact ? DOUBLE_RANGE : SINGLE_RANGE;
    bool stiffest = true;
    for (int k = 0; k < p->count; k++) {
        const double own = STIFFEST * p->contacts[k].stiffness;
        const double allowed = fmin(range, widest) / diagonal_of(&p->contacts[k]);
        p->springs[k] = fmin(own, allowed);
        stiffest &= own <= allowed || range >= widest;
    }
    return stiffest;
}

// With what it has given way in this stage.
static vec4 move_of(const coulomb_problem *p, int k) {
    const coulomb_contact *c = &p->contacts[k];
    return coulomb_part(c, p->u) +
           (coulomb_part(c, p->f) - coulomb_part(c, p->kept_f)) / p->springs[k];
}

static double shortfall_since(const coulomb_problem *p, const double *before, double share) {
    const double mean = coulomb_mean_load(p, before);
    coulomb_standing now = {0};
    for (int k = 0; k < p->count; k++) {
        const coulomb_contact *c = &p->contacts[k];
        coulomb_judge(c, coulomb_part(c, p->f), coulomb_part(c, before),
                      fmin(p->springs[k], c->stiffness) * move_of(p, k), mean, &now);
    }
    return coulomb_shortfall(p, now, share);
}

// One contact's equations for a step: by_force df + by_move du = side.
typedef struct {
    vec4 side;
    mat3 by_force, by_move;
    bool open;
} equations;

// f_t = friction f_n z / |z|, with z = f_t - rho u_t, to first order.
static void let_slip(const coulomb_contact *c, vec4 f, vec4 trial, double rho, double give,
                     equations *q) {
    const double size = coulomb_slip(trial), turning = c->friction * trial[0] / size;
    for (int i = 1; i < c->rows; i++) {
        const double along = trial[i] / size;
        q->side[i] = c->friction * f[0] * along - f[i];
        q->by_force.m[i][0] = -c->friction * along;
        for (int j = 1; j < c->rows; j++) {
            const double across = turning * ((i == j) - along * trial[j] / size);
            q->by_force.m[i][j] = (i == j) - across * (1 - give);
            q->by_move.m[i][j] = across * rho;
        }
    }
}

static equations equations_of(const coulomb_problem *p, int k) {
    const coulomb_contact *c = &p->contacts[k];
    const double rho = 1 / (diagonal_of(c) + 1 / p->springs[k]), give = rho / p->springs[k];
    const vec4 f = coulomb_part(c, p->f), u = move_of(p, k), trial = f - rho * u;
    equations q = {-rho * u, mat3_diagonal(give), mat3_diagonal(rho), trial[0] <= 0};
    // A slip that has reversed has passed through sticking.
    const bool reverses = f[0] > 0 && trial[1] * f[1] + trial[2] * f[2] < 0;
    if (!q.open && !reverses && coulomb_slip(trial) > c->friction * trial[0]) {
        let_slip(c, f, trial, rho, give, &q);
    }
    return q;
}

static void apply_change(const context *ctx, coulomb_problem *p, int count, const int *rows) {
    dense_add_rows(ctx, count, rows, p->side, p->A, p->stride, p->rows, p->u);
    for (int s = 0; s < count; s++) {
        p->f[rows[s]] += p->side[s];
    }
}

// Lists the rows of those that stay closed, and returns their count. The others are released, which
// moves the rest by `change`.
static int sort_contacts(const context *ctx, coulomb_problem *p) {
    int count = 0, released = 0;
    for (int k = 0; k < p->count; k++) {
        const coulomb_contact *c = &p->contacts[k];
        const bool open = equations_of(p, k).open;
        for (int i = c->first; i < c->first + c->rows; i++) {
            if (!open) {
                p->unknowns[count++] = i;
            } else if (p->f[i] != 0) {
                p->released[released] = i;
                p->side[released++] = -p->f[i];
                p->f[i] = 0;
            }
        }
    }
    memset(p->change, 0, p->stride * sizeof *p->change);
    dense_add_rows(ctx, released, p->released, p->side, p->A, p->stride, p->rows, p->change);
    return count;
}

static void write_rows(coulomb_problem *p, int k, int first, int count) {
    const coulomb_contact *c = &p->contacts[k];
    const equations q = equations_of(p, k);
    const vec4 side = q.side - mat3_apply(&q.by_move, coulomb_part(c, p->change));
    const int *unknowns = p->unknowns;
    for (int i = 0; i < c->rows; i++) {
        // Only a slip mixes rows, and only the two across the normal.
        const int j = i == 0 || c->rows == 2 ? i : 3 - i;
        const double own = q.by_move.m[i][i], other = j == i ? 0 : q.by_move.m[i][j];
        const double *A_i = p->A + (c->first + i) * p->stride,
                     *A_j = p->A + (c->first + j) * p->stride;
        double *restrict row = p->system + (first + i) * p->stride;
        for (int s = 0; other == 0 && s < count; s++) {
            row[s] = own * A_i[unknowns[s]];
        }
        for (int s = 0; other != 0 && s < count; s++) {
            row[s] = own * A_i[unknowns[s]] + other * A_j[unknowns[s]];
        }
        memset(row + count, 0, (dense_stride(count) - count) * sizeof *row);
        for (int column = 0; column < c->rows; column++) {
            row[first + column] += q.by_force.m[i][column];
        }
        p->side[first + i] = side[i];
    }
}

static bool take_step(const context *ctx, coulomb_problem *p) {
    const int count = sort_contacts(ctx, p);
    for (int k = 0, first = 0; first < count; k++) {
        if (p->contacts[k].first == p->unknowns[first]) {
            write_rows(p, k, first, count);
            first += p->contacts[k].rows;
        }
    }
    if (count > 0 && !dense_solve(ctx, count, p->system, p->stride, p->side)) {
        return false;
    }
    apply_change(ctx, p, count, p->unknowns);
    for (int r = 0; r < p->rows; r++) {
        p->u[r] += p->change[r];
    }
    return true;
}

static void copy_rows(const coulomb_problem *p, const double *from, double *to) {
    memcpy(to, from, p->rows * sizeof *to);
}

// Keeps its answer if it finds one, and otherwise goes back to the one that was kept.
static bool run_stage(const context *ctx, coulomb_problem *p, int *steps) {
    bool solved = false;
    for (int step = 0; step < STAGE_STEPS && !solved; step++) {
        ++*steps;
        if (!take_step(ctx, p)) {
            break;
        }
        solved = shortfall_since(p, p->kept_f, STAGE_SHARE) <= 1;
    }
    copy_rows(p, solved ? p->f : p->kept_f, solved ? p->kept_f : p->f);
    copy_rows(p, solved ? p->u : p->kept_u, solved ? p->kept_u : p->u);
    return solved;
}

bool coulomb_newton(context *ctx, coulomb_problem *p) {
    if (!write_matrix(ctx, p)) {
        return false;
    }
    copy_rows(p, p->f, p->kept_f);
    copy_rows(p, p->u, p->kept_u);
    int steps = 0;
    for (double range = INFINITY; steps < MOST_STEPS;) {
        const bool stiffest = choose_springs(p, range);
        if (!run_stage(ctx, p, &steps)) {
            range = isinf(range) ? 1 : range / SOFTENING;
            continue;
        }
        choose_springs(p, INFINITY);
        if (shortfall_since(p, p->first_f, COULOMB_CHANGE_SHARE) <= 1) {
            break;
        }
        range *= stiffest ? 1 : STIFFENING;
    }
    return true;
}
