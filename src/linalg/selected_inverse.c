// Takahashi's recurrence: Z = (L L')^-1 wherever L has entries. For a supernode with columns 1 and
// rows 2 below them, and from the last supernode to the first,
//     Y = L21 L11^-1,   Z21 = -Z22 Y,   Z11 = (L11 L11')^-1 - Y' Z21.
#include "linalg/cholesky.h"

#include "linalg/blas.h"
#include <cblas.h>

typedef struct {
    const cholesky *c;
    const symbolic *s;
    double *Z; // laid out as L is
    double *Z22, *Y;
    int *local;
} inversion;

static double *inverse_columns(const inversion *inv, int k) {
    return inv->Z + (cholesky_columns(inv->c, k) - cholesky_columns(inv->c, 0));
}

static void gather_lower_right(const inversion *inv, const supernode *node) {
    const size_t d = inv->s->dimension, below = node->height - node->width;
    const int *rows = node->rows + node->width;
    for (size_t j = 0; j < below; j++) {
        const int k = inv->s->supernode_of[rows[j]];
        const supernode *owner = &inv->s->supernodes[k];
        if (j == 0 || inv->s->supernode_of[rows[j - 1]] != k) {
            for (int r = 0; r < owner->height; r++) {
                inv->local[owner->rows[r]] = r;
            }
        }
        for (size_t axis = 0; axis < d; axis++) {
            const double *from =
                inverse_columns(inv, k) + (d * (rows[j] - owner->first) + axis) * d * owner->height;
            double *to = inv->Z22 + (d * j + axis) * d * below;
            for (size_t i = j; i < below; i++) {
                memcpy(to + d * i, from + d * inv->local[rows[i]], d * sizeof *to);
            }
        }
    }
}

static void invert_supernode(const inversion *inv, int k) {
    const supernode *node = &inv->s->supernodes[k];
    const int w = inv->s->dimension * node->width, m = inv->s->dimension * node->height, r = m - w;
    const double *L = cholesky_columns(inv->c, k);
    double *Z = inverse_columns(inv, k);
    for (size_t j = 0; j < (size_t)w; j++) {
        Z[j * m + j] = 1;
        memcpy(inv->Y + j * r, L + j * m + w, r * sizeof *L);
    }
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, w, w, 1, L, m, Z,
                m);
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, w, w, 1, L, m, Z,
                m);
    if (r > 0) {
        gather_lower_right(inv, node);
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, r, w, 1, L,
                    m, inv->Y, r);
        cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, r, w, -1, inv->Z22, r, inv->Y, r, 0,
                    Z + w, m);
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, w, w, r, -1, inv->Y, r, Z + w, m, 1, Z,
                    m);
    }
}

static void invert(void *data) {
    const inversion *inv = data;
    for (int k = inv->s->supernode_count - 1; k >= 0; k--) {
        invert_supernode(inv, k);
    }
}

static void extract_column(const inversion *inv, const vec4 *scale, int column, double *values) {
    const symbolic *s = inv->s;
    const supernode *node = &s->supernodes[s->supernode_of[column]];
    const size_t d = s->dimension, m = d * node->height;
    const double *Z =
        inverse_columns(inv, s->supernode_of[column]) + d * (column - node->first) * m;
    for (int e = s->entry_start[column]; e < s->entry_start[column + 1]; e++) {
        const symbolic_entry *entry = &s->entries[e];
        for (size_t k = 0; k < d * d; k++) {
            const size_t i = k / d, j = k % d;
            values[entry->block * d * d + (entry->transposed ? j * d + i : k)] =
                scale[entry->row][i] * Z[j * m + d * entry->local_row + i] * scale[column][j];
        }
    }
}

bool cholesky_selected_inverse(context *ctx, const cholesky *c, const symbolic *s,
                               const vec4 *scale, double *values) {
    const size_t area = (size_t)s->dimension * s->dimension;
    size_t total = 0, square = 0, side = 0;
    for (int k = 0; k < s->supernode_count; k++) {
        const size_t width = s->supernodes[k].width, below = s->supernodes[k].height - width;
        total += width * (width + below);
        square = MAX(square, below * below);
        side = MAX(side, below * width);
    }
    arena scratch = {0};
    inversion inv = {.c = c, .s = s};
    TAKE(ctx, &scratch, inv.Z, area * total);
    TAKE(ctx, &scratch, inv.Z22, area * square);
    TAKE(ctx, &scratch, inv.Y, area * side);
    TAKE(ctx, &scratch, inv.local, s->size);
    const bool ok = !scratch.failed && blas_run(ctx, (blas_work){invert, &inv, .threads = 1});
    for (int column = 0; ok && column < s->size; column++) {
        extract_column(&inv, scale, column, values);
    }
    arena_clear(ctx, &scratch);
    return ok;
}
