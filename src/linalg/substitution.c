#include "linalg/substitution.h"

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

// A vertex's columns go together, so that each row is loaded once for all of them.
enum { MOST_AXES = 3 };

// z[rows below the columns] -= L z[columns], for `count` columns from j on.
static inline void eliminate(int count, int j, int height, const double *L, double *z) {
    const double *columns = L + (size_t)j * height;
    double solved[MOST_AXES];
    for (int c = 0; c < count; c++) {
        double sum = z[j + c];
        for (int i = 0; i < c; i++) {
            sum -= columns[i * height + j + c] * solved[i];
        }
        solved[c] = sum / columns[c * height + j + c];
        z[j + c] = solved[c];
    }
    int r = j + count;
    for (; r + 2 <= height; r += 2) {
        pair sum = *(pair *)(z + r);
        for (int c = 0; c < count; c++) {
            sum -= *(const pair *)(columns + c * height + r) * solved[c];
        }
        *(pair *)(z + r) = sum;
    }
    for (int c = 0; r < height && c < count; c++) {
        z[r] -= columns[c * height + r] * solved[c];
    }
}

// The transpose of that.
static inline void substitute(int count, int j, int height, const double *L, double *z) {
    const double *columns = L + (size_t)j * height;
    pair sums[MOST_AXES] = {0};
    int r = height;
    for (; r - 2 >= j + count; r -= 2) {
        for (int c = 0; c < count; c++) {
            sums[c] += *(const pair *)(columns + c * height + r - 2) * *(pair *)(z + r - 2);
        }
    }
    for (int c = count - 1; c >= 0; c--) {
        double sum = z[j + c] - (sums[c][0] + sums[c][1]);
        for (int i = r - 1; i > j + c; i--) {
            sum -= columns[c * height + i] * z[i];
        }
        z[j + c] = sum / columns[c * height + j + c];
    }
}

static inline void gather(int d, const supernode *node, const double *y, double *z) {
    for (int r = 0; r < node->height; r++) {
        memcpy(z + d * r, y + d * node->rows[r], d * sizeof *z);
    }
}

static inline void scatter(int d, const supernode *node, int rows, const double *z, double *y) {
    for (int r = 0; r < rows; r++) {
        memcpy(y + d * node->rows[r], z + d * r, d * sizeof *y);
    }
}

__attribute__((always_inline)) static inline void solve(int d, const symbolic *s, const double *L,
                                                        double *y, double *z) {
    for (const supernode *node = s->supernodes; node < s->supernodes + s->supernode_count; node++) {
        gather(d, node, y, z);
        for (int j = 0; j < d * node->width; j += d) {
            eliminate(d, j, d * node->height, L, z);
        }
        scatter(d, node, node->height, z, y);
        L += (size_t)d * d * node->width * node->height;
    }
    for (int k = s->supernode_count - 1; k >= 0; k--) {
        const supernode *node = &s->supernodes[k];
        L -= (size_t)d * d * node->width * node->height;
        gather(d, node, y, z);
        for (int j = d * (node->width - 1); j >= 0; j -= d) {
            substitute(d, j, d * node->height, L, z);
        }
        scatter(d, node, node->width, z, y);
    }
}

void substitution_solve(const symbolic *s, const double *L, double *y, double *work) {
    if (s->dimension == 3) {
        solve(3, s, L, y, work);
    } else if (s->dimension == 2) {
        solve(2, s, L, y, work);
    } else {
        solve(1, s, L, y, work);
    }
}
