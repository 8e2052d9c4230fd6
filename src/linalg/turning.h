// Lets the packed factor follow a body that has bent since it was computed.
//
// Turning each vertex by its own rotation R_i serves for a rigid motion. In a bent limb it makes a
// stretch of what should be a translation, and that error grows with the whole displacement. So
// each supernode, which interpolates its columns from its other rows, turns displacements relative
// to those rows' weighted mean. With c that mean in the factor's frame, and R the same mean of the
// rotations, it takes the mismatch (R_i' R - I) c from each row before it interpolates, and adds it
// to each column afterwards. The upward pass does the transpose, which keeps the net force, and so
// the solve stays symmetric and positive definite.
#ifndef LINALG_TURNING_H
#define LINALG_TURNING_H

#include "linalg/symbolic.h"

typedef float float4 __attribute__((vector_size(16), may_alias));
typedef int32_t int4 __attribute__((vector_size(16)));

static inline float4 float4_where(int4 mask, float4 a) { return (float4)(mask & (int4)a); }

typedef struct {
    float4 rotation[3]; // by rows
    float4 unscale;     // one over the column's scale, and zero on a fixed axis
} column_frame;

typedef struct {
    float4 rotation[3]; // the mean, which the upward pass leaves for the downward one
    float *weights;     // of the rows below its columns
    bool turns;
} node_frame;

typedef struct {
    buffer memory;
    const symbolic *s;
    column_frame *columns;
    node_frame *nodes;
    double unit;    // the largest scale
    float4 *scales; // of each column, in that unit
} turning;

// Replaces `t`, which may be all zero, and borrows `s`. The nearer a row's vertex is to its
// supernode in `pose`, the more it weighs.
bool turning_lay_out(context *ctx, const symbolic *s, const vec4 *pose, turning *t);

// For each new factor: takes its columns' scales, and forgets the rotations.
void turning_reset(turning *t, const vec4 *scale);

// Row i is a unit force on a column's axis i, as the upward pass takes it in, but for `unit`.
mat3 turning_unit_loads(const turning *t, bool turned, int column);

static inline void turning_set(const turning *t, int vertex, const mat3 *R) {
    const int column = t->s->column[vertex];
    for (int i = 0; column >= 0 && i < 3; i++) {
        t->columns[column].rotation[i] =
            (float4){(float)R->m[i][0], (float)R->m[i][1], (float)R->m[i][2], 0};
    }
}

#endif
