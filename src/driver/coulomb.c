// Sweeps are cheap, and serve where each contact mostly moves its own place, as on soft bodies.
// Newton's method finishes what they leave, and takes the rest.
#include "driver/coulomb.h"

#include "linalg/dense.h"

// Newton's work grows as the cube of the rows. Below the first count it is the cheaper anyway.
enum { LEAST_SWEPT_ROWS = 64, MOST_DENSE_ROWS = 1500 };
// Sweeps are tried where a contact's compliance is on average under this many times its vertices'.
static const double LOCAL = 30;
// A step of Newton's costs about a sweep for every so many rows.
enum { ROWS_FOR_A_SWEEP = 5, MOST_SWEEPS = 150 };
// With nothing to finish their work, sweeps may fall this many times short.
static const double TOLERATED = 1000;

bool coulomb_reserve(context *ctx, coulomb_problem *p) {
    const size_t length = p->stride = dense_stride(p->rows);
    p->memory.will_grow = p->block_memory.will_grow = p->dense_memory.will_grow = true;
    return BUFFER_ZEROED(ctx, &p->memory, PART(p->contacts, p->count), PART(p->springs, p->count),
                         PART(p->weights, p->rows), PART(p->columns, COULOMB_RANK * length),
                         PART(p->f, length), PART(p->u, length), PART(p->first_f, length),
                         PART(p->kept_f, length), PART(p->kept_u, length), PART(p->change, length),
                         PART(p->side, length), PART(p->unknowns, length),
                         PART(p->released, length));
}

void coulomb_release(context *ctx, coulomb_problem *p) {
    buffer_clear(ctx, &p->memory);
    buffer_clear(ctx, &p->block_memory);
    buffer_clear(ctx, &p->dense_memory);
    arena_clear(ctx, &p->blocks.memory);
}

static bool place_blocks(context *ctx, coulomb_problem *p) {
    size_t length = 0;
    for (coulomb_block *b = p->blocks.at; b != list_end(p->blocks); b++) {
        b->place = length;
        length += dense_stride(b->size);
    }
    return BUFFER_ZEROED(ctx, &p->block_memory, PART(p->block_u, length),
                         PART(p->block_rows, length));
}

static void find_own_block(const coulomb_problem *p, coulomb_contact *c) {
    for (int entry = 0; entry < c->rows * c->rows; entry++) {
        const int i = entry / c->rows, j = entry % c->rows;
        double sum = 0;
        for (const coulomb_share *s = c->shares; s < c->shares + c->share_count; s++) {
            const coulomb_block *b = &p->blocks.at[s->block];
            sum += b->A[(s->first + i) * b->stride + s->first + j];
        }
        for (int k = 0; k < p->rank; k++) {
            sum += p->weights[c->first + i][k] * p->columns[k * p->stride + c->first + j];
        }
        c->own.m[i][j] = sum;
    }
}

bool coulomb_solve(context *ctx, coulomb_problem *p, bool *declined) {
    if (!place_blocks(ctx, p)) {
        return false;
    }
    double reach = 0;
    for (coulomb_contact *c = p->contacts; c < p->contacts + p->count; c++) {
        find_own_block(p, c);
        reach += c->own.m[0][0] * c->stiffness / p->count;
    }
    memcpy(p->first_f, p->f, p->rows * sizeof *p->f);
    const bool dense = p->rows <= MOST_DENSE_ROWS;
    double shortfall = INFINITY;
    if (p->rows >= LEAST_SWEPT_ROWS && reach < LOCAL) {
        shortfall = coulomb_sweep(ctx, p, dense ? p->rows / ROWS_FOR_A_SWEEP : MOST_SWEEPS);
    }
    *declined = !dense && shortfall > TOLERATED;
    return !dense || shortfall <= 1 || coulomb_newton(ctx, p);
}
