#include "linalg/turning.h"

// Too many rows span so much of the body that one mean does not describe them.
enum { LEAST_ROWS = 3, MOST_ROWS = 100 };

// In a body under eight times as long as it is thick, the mismatch is too small to repay its cost.
// The factor's mean column, weighted by its entries, is about 1.3 cross-sections long.
static bool is_slender(const symbolic *s) {
    const double d = s->dimension, section = s->flops / s->nonzeros / (1.3 * d);
    return d > 1 && s->size > 8 * pow(section, d / (d - 1));
}

// Weights fall with the fourth power of the distance, but not so near that one row has them all.
static void weigh_rows(const symbolic *s, const supernode *node, const vec4 *pose, float *weights) {
    const int count = node->height - node->width;
    vec4 centre = {0};
    double squares[MOST_ROWS], mean = 0, total = 0;
    for (int c = node->first; c < node->first + node->width; c++) {
        centre += pose[s->order[c]] / (double)node->width;
    }
    for (int r = 0; r < count; r++) {
        const vec4 apart = pose[s->order[node->rows[node->width + r]]] - centre;
        squares[r] = vec4_dot(apart, apart);
        mean += squares[r] / count;
    }
    for (int r = 0; r < count; r++) {
        const double distance = isnormal(mean) ? squares[r] / mean + 0.1 : 1;
        total += weights[r] = (float)(1 / (distance * distance));
    }
    for (int r = 0; r < count; r++) {
        weights[r] /= (float)total;
    }
}

bool turning_lay_out(context *ctx, const symbolic *s, const vec4 *pose, turning *t) {
    const bool slender = is_slender(s);
    float *weights;
    t->s = s;
    if (!BUFFER_DIRTY(ctx, &t->memory, PART(weights, slender ? s->row_total - s->size : 0),
                      PART(t->columns, s->size), PART(t->scales, s->size),
                      PART(t->nodes, s->supernode_count))) {
        return false;
    }
    for (int k = 0; k < s->supernode_count; k++) {
        const int count = s->supernodes[k].height - s->supernodes[k].width;
        t->nodes[k].weights = weights;
        t->nodes[k].turns = slender && count >= LEAST_ROWS && count <= MOST_ROWS;
        if (t->nodes[k].turns) {
            weigh_rows(s, &s->supernodes[k], pose, weights);
            weights += count;
        }
    }
    return true;
}

void turning_reset(turning *t, const vec4 *scale) {
    double largest = 1e-300;
    for (int c = 0; c < t->s->size; c++) {
        largest = MAX(largest, scale[c][0] + scale[c][1] + scale[c][2]);
    }
    t->unit = largest;
    for (int c = 0; c < t->s->size; c++) {
        const float4 relative = __builtin_convertvector(scale[c] * (1 / largest), float4);
        const int4 usable = relative > 1e-30F;
        t->scales[c] = float4_where(usable, relative);
        t->columns[c] =
            (column_frame){{{1}, {0, 1}, {0, 0, 1}}, float4_where(usable, 1 / (relative + 1e-38F))};
    }
}

mat3 turning_unit_loads(const turning *t, bool turned, int column) {
    mat3 loads = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; t->scales[column][i] > 0 && j < 3; j++) {
            loads.m[i][j] = turned ? t->columns[column].rotation[i][j] : (float)(i == j);
        }
    }
    return loads;
}
