// Moves a supernode's rows between the packed solve's vector, which holds forces going up and
// displacements coming down, and its work vector. On the way they are scaled, and turned as
// turning.h describes.
#ifndef LINALG_NODE_ROWS_H
#define LINALG_NODE_ROWS_H

#include "linalg/turning.h"
#include "simd/lanes.h"

typedef float loose_float4 __attribute__((vector_size(16), aligned(4), may_alias));

typedef struct {
    int d, first, width, height;
    const int *slots, *columns;
    float4 *y;
    float *rows; // in the work vector, `d` numbers each
    const float4 *scales;
    const column_frame *frames;
    const float *weights; // of the rows from `width` on; NULL unless it turns
    float4 *rotation;
} node_rows;

KERNEL loose_float4 *row_of(const node_rows *n, int r) {
    return (loose_float4 *)(n->rows + n->d * r);
}

// Entry i is the sum of rows[i], whose last entries are zero.
KERNEL float4 row_sums(const float4 rows[3]) {
    const float4 pairs = SHUFFLE(int4, rows[0], rows[1], 0, 4, 1, 5);
    return SHUFFLE(int4, pairs, rows[2], 0, 1, 4, 7) + SHUFFLE(int4, pairs, rows[2], 2, 3, 5, 7) +
           SHUFFLE(int4, SHUFFLE(int4, rows[0], rows[1], 2, 6, 0, 0), rows[2], 0, 1, 6, 7);
}

KERNEL float4 rotate(const float4 R[3], float4 a) {
    return row_sums((float4[]){R[0] * a, R[1] * a, R[2] * a});
}

KERNEL float4 rotate_back(const float4 R[3], float4 a) {
    return R[0] * a[0] + R[1] * a[1] + R[2] * a[2];
}

// The sum of some forces as they are, and, once its rows are summed, with each one rotated.
typedef struct {
    float4 plain, rotated[3];
} net_force;

KERNEL void add_force(net_force *net, const column_frame *frame, float4 force) {
    UNROLLED for (int i = 0; i < 3; i++) { net->rotated[i] += frame->rotation[i] * force; }
    net->plain += force;
}

// The caller zeroes the rows below, which collect what the supernode passes on.
KERNEL net_force load_forces(const node_rows *n) {
    net_force kept = {0};
    for (int r = 0, c = n->first; r < n->width; r++, c++) {
        *row_of(n, r) = n->scales[c] * n->y[c];
        add_force(&kept, &n->frames[c], n->y[c]);
    }
    return kept;
}

// Whatever net force the rotations have lost goes to the rows by their weights.
KERNEL void store_forces(const node_rows *n, net_force kept) {
    for (int r = 0; r < n->width; r++) {
        n->y[n->first + r] = *row_of(n, r);
    }
    if (!n->weights) {
        for (int r = n->width; r < n->height; r++) {
            n->y[n->slots[r]] += n->frames[n->columns[r]].unscale * *row_of(n, r);
        }
        return;
    }
    float4 R[3] = {0};
    for (int r = n->width; r < n->height; r++) {
        const column_frame *frame = &n->frames[n->columns[r]];
        const float4 force = frame->unscale * *row_of(n, r);
        add_force(&kept, frame, -force);
        UNROLLED for (int i = 0; i < 3; i++) {
            R[i] += n->weights[r - n->width] * frame->rotation[i];
        }
        n->y[n->slots[r]] += force;
    }
    UNROLLED for (int i = 0; i < 3; i++) { n->rotation[i] = R[i]; }
    const float4 lost = rotate_back(R, row_sums(kept.rotated)) - kept.plain;
    for (int r = n->width; r < n->height; r++) {
        n->y[n->slots[r]] += n->weights[r - n->width] * lost;
    }
}

// The rows' mean displacement, and the same once rotated. Both are zero unless it turns.
typedef struct {
    float4 plain, rotated;
} translation;

KERNEL float4 mismatch(const column_frame *frame, translation t) {
    return rotate_back(frame->rotation, t.rotated) - t.plain;
}

KERNEL translation load_displacements(const node_rows *n) {
    translation t = {0};
    for (int r = 0; r < n->width; r++) {
        *row_of(n, r) = n->y[n->first + r];
    }
    if (!n->weights) {
        for (int r = n->width; r < n->height; r++) {
            *row_of(n, r) = n->frames[n->columns[r]].unscale * n->y[n->slots[r]];
        }
        return t;
    }
    for (int r = n->width; r < n->height; r++) {
        t.plain += n->weights[r - n->width] * n->y[n->slots[r]];
    }
    t.rotated = rotate(n->rotation, t.plain);
    for (int r = n->width; r < n->height; r++) {
        const column_frame *frame = &n->frames[n->columns[r]];
        *row_of(n, r) = frame->unscale * (n->y[n->slots[r]] - mismatch(frame, t));
    }
    return t;
}

KERNEL void store_displacements(const node_rows *n, translation t) {
    for (int r = 0, c = n->first; r < n->width; r++, c++) {
        n->y[c] = n->scales[c] * *row_of(n, r) + mismatch(&n->frames[c], t);
    }
}

#endif
