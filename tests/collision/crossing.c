#include "collision/crossing.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    double low[3], high[3], corners[3][3];
    int index;
} facet;

// Six times the signed volume.
static long double volume(const double *a, const double *b, const double *c, const double *d) {
    long double u[3], v[3], w[3];
    for (int i = 0; i < 3; i++) {
        u[i] = (long double)b[i] - a[i];
        v[i] = (long double)c[i] - a[i];
        w[i] = (long double)d[i] - a[i];
    }
    return u[0] * (v[1] * w[2] - v[2] * w[1]) - u[1] * (v[0] * w[2] - v[2] * w[0]) +
           u[2] * (v[0] * w[1] - v[1] * w[0]);
}

// Which side of a facet's plane the point is on; 0 within the round-off of the positions.
static int side_of(const facet *f, const double *p) {
    double size = 0, far = 0;
    for (int i = 0; i < 3; i++) {
        size = fmax(size, f->high[i] - f->low[i]);
        far = fmax(far, fabs(p[i]));
    }
    const long double noise = 1e-14L * size * size * (size + far);
    const long double height = volume(f->corners[0], f->corners[1], f->corners[2], p);
    return (height > noise) - (height < -noise);
}

static bool edge_pierces(const facet *own, int k, const facet *f) {
    const double *p = own->corners[k], *q = own->corners[(k + 1) % 3];
    const double *a = f->corners[0], *b = f->corners[1], *c = f->corners[2];
    const int side = side_of(f, q);
    return side * side_of(f, p) < 0 && side * volume(p, q, a, b) >= 0 &&
           side * volume(p, q, b, c) >= 0 && side * volume(p, q, c, a) >= 0;
}

static bool straddles(const facet *own, const facet *f) {
    const int a = side_of(f, own->corners[0]), b = side_of(f, own->corners[1]);
    const int c = side_of(f, own->corners[2]);
    return a * b < 0 || b * c < 0 || c * a < 0;
}

static bool facets_cross(int dimension, const facet *a, const facet *b) {
    if (a->low[1] > b->high[1] || b->low[1] > a->high[1] || a->low[2] > b->high[2] ||
        b->low[2] > a->high[2] || !straddles(a, b) || !straddles(b, a)) {
        return false;
    }
    for (int k = 0; k < (dimension == 2 ? 1 : 3); k++) {
        if (edge_pierces(a, k, b) || edge_pierces(b, k, a)) {
            return true;
        }
    }
    return false;
}

// In two dimensions a facet's third corner stands above its first.
static facet facet_of(int dimension, const double *x, const int *faces, int index) {
    facet f = {.index = index};
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < dimension; i++) {
            f.corners[k][i] = x[faces[index * dimension + k % dimension] * dimension + i];
        }
    }
    if (dimension == 2) {
        f.corners[2][2] =
            hypot(f.corners[1][0] - f.corners[0][0], f.corners[1][1] - f.corners[0][1]);
    }
    for (int i = 0; i < 3; i++) {
        f.low[i] = fmin(f.corners[0][i], fmin(f.corners[1][i], f.corners[2][i]));
        f.high[i] = fmax(f.corners[0][i], fmax(f.corners[1][i], f.corners[2][i]));
    }
    return f;
}

static int by_low_x(const void *left, const void *right) {
    const facet *a = left, *b = right;
    return (a->low[0] > b->low[0]) - (a->low[0] < b->low[0]);
}

int crossing_count(int dimension, const double *x, int face_count, const int *faces, int *first) {
    facet *all = calloc((size_t)face_count + 1, sizeof *all);
    if (!all) {
        abort();
    }
    for (int f = 0; f < face_count; f++) {
        all[f] = facet_of(dimension, x, faces, f);
    }
    qsort(all, face_count, sizeof *all, by_low_x);
    int count = 0;
    for (int i = 0; i < face_count; i++) {
        for (int j = i + 1; j < face_count && all[j].low[0] <= all[i].high[0]; j++) {
            if (facets_cross(dimension, &all[i], &all[j]) && count++ == 0 && first) {
                first[0] = all[i].index;
                first[1] = all[j].index;
            }
        }
    }
    free(all);
    return count;
}
