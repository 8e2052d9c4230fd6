#include "fem/feed.h"

static inline __attribute__((always_inline)) void gather(int d, int arity, const fem_part *part,
                                                         const int *rows, const double *x,
                                                         fem_feed *restrict feed) {
    const double *parameters[SOLVER_LANES];
    for (int lane = 0; lane < SOLVER_LANES; lane++) {
        const int *stencil = fem_row_stencil(part, rows[lane]);
        parameters[lane] = fem_row_parameters(part, rows[lane]);
        for (int a = 0; a < arity; a++) {
            for (int i = 0; i < 3 && i < d; i++) {
                feed->x[a * d + i][lane] = x[stencil[a] * d + i];
            }
        }
    }
    for (int k = 0; k < part->term.parameter_count; k++) {
        for (int lane = 0; lane < SOLVER_LANES; lane++) {
            feed->parameters[k][lane] = parameters[lane][k];
        }
    }
}

void fem_feed_rows(const condense_fem *fem, const fem_part *part, const double *x, int first,
                   fem_kernel *kernel, void *user, fem_feed *feed) {
    const solver_term *term = &part->term;
    const int d = fem->dimension;
    int rows[SOLVER_LANES];
    feed->count = term->count - first < SOLVER_LANES ? term->count - first : SOLVER_LANES;
    for (int lane = 0; lane < SOLVER_LANES; lane++) {
        rows[lane] = first + (lane < feed->count ? lane : 0);
    }
    if (d == 3 && term->arity == 4) { // constants unroll the loops
        gather(3, 4, part, rows, x, feed);
    } else {
        gather(d, term->arity, part, rows, x, feed);
    }
    kernel(user, &(solver_batch){.size = sizeof(solver_batch),
                                 .count = feed->count,
                                 .elements = rows,
                                 .x = (double *)feed->x,
                                 .start = term->flags & SOLVER_TERM_NEEDS_START ? (double *)feed->x
                                                                                : NULL,
                                 .parameters = (double *)feed->parameters,
                                 .energy = feed->energy,
                                 .gradient = (double *)feed->readings});
}

solver_error fem_check_positions(condense_fem *fem, const double *x) {
    if (!fem) {
        return SOLVER_BAD_ARGUMENT;
    }
    return x ? SOLVER_OK : fem_fail(fem, SOLVER_BAD_ARGUMENT, "x is NULL");
}
