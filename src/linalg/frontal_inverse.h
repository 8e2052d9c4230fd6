// The packed factor's selected inverse Z, in single precision.
//
// This is the multifrontal method run backwards. A supernode's front is Z over all its rows. It
// gets the part below its columns from its parent, and adds its own panels from the right. With Y
// and D^-1 a panel's numbers as they are packed, Takahashi's recurrence is
//     Z21 = -Z22 Y,   Z11 = D^-1 - Z12 Y.
// A front holds both triangles, so that these are plain products. It is stored in granules of rows,
// column after column.
#ifndef LINALG_FRONTAL_INVERSE_H
#define LINALG_FRONTAL_INVERSE_H

#include "linalg/frontal.h"

// Sets the block of each of the symbolic entries in `values` to that of S (L L')^-1 S. The fronts
// must be laid out as squares.
void frontal_invert(context *ctx, const frontal *f, const packed *p, const vec4 *scale,
                    double *values);

// Vector loads also start a little before a front, so its first granule is spare.
static inline size_t square_place(const front *own, int row, int column) {
    return ((size_t)(row / GRANULE) * own->size + column + 1) * GRANULE + row % GRANULE;
}

// One panel's step, in the front's rows and columns.
typedef struct {
    const packed *p;
    const panel *numbers;
    int shift; // from a place in the packed factor's work vector
    const front *own;
    float *Z;
    float *Y; // scratch, for all the packed granules
} panel_step;

// Those that take a range of the front's granules can share it between threads.
typedef struct {
    void (*unpack)(const panel_step *step);
    void (*multiply)(const panel_step *step, int begin, int end); // Z21 and Z12
    void (*finish)(const panel_step *step);                       // Z11
    void (*inherit)(const front *parent, const float *from, const front *child, float *to,
                    int begin, int end);
} frontal_inverse_kernels;

ISA_DECLARE(frontal_inverse_kernels, frontal_inverse_kernels);

#endif
