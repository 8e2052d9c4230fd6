// The packed solve's upward pass, for a bundle of loads.
#define TILES_OF_FLOATS
#include "linalg/granule.h"
#include "linalg/load_lanes.h"

_Static_assert(SPARE_LOAD_ROWS >= 2 * GRANULE, "a work vector is padded at both ends");

KERNEL void unpack_granule(int pairs, const words *in, float columns[PANEL_WIDTH][GRANULE]) {
    for (int v = 0; v < GRANULE_VECTORS; v++) {
        for (int k = 0; k < pairs; k++, in++) {
            __builtin_prefetch((const float *)in + PREFETCH_FLOATS);
            ((floats *)columns[2 * k])[v] = first_of(*in);
            ((floats *)columns[2 * k + 1])[v] = second_of(*in);
        }
    }
}

// work[below] -= L21 L11^-1 work[columns], and solved = -(L11 L11')^-1 work[columns].
static void eliminate(const packed *p, const panel *own, load_span loads, load_row *work,
                      load_row *solved) {
    const int width = own->width, pairs = (width + 1) / 2;
    float *header = p->headers + own->header;
    load_row weights[PANEL_WIDTH];
    for (int j = 0; j < width; j++) {
        load_scale(loads, weights + j, header[j], work + own->first + j);
    }
    memset(solved, 0, width * sizeof *solved);
    loads_subtract(loads, width, width, p->inverses + own->inverse, width, work + own->first,
                   solved);
    for (int g = 0; g < own->kept; g++) {
        _Alignas(64) float columns[PANEL_WIDTH][GRANULE];
        const float *granule = p->granules + own->granules + g * pairs * GRANULE;
        unpack_granule(pairs, (const words *)granule, columns);
        loads_subtract(loads, GRANULE, width, (const float *)columns, GRANULE, weights,
                       work + GRANULE * granule_numbers(header, width)[g]);
    }
}

// Gives the rows below, by their weights, the net force that the rotations have lost, as
// store_forces does, for vector v of the loads. The columns still hold the forces that they were
// given.
KERNEL void restore_net_force(int d, const packed *p, const load_front *front, load_row *rows,
                              int v) {
    const supernode *node = &p->s->supernodes[front->supernode];
    const float *weights = p->turned->nodes[front->supernode].weights;
    floats lost[3] = {0}, rotated[3][3] = {0};
    float4 mean[3] = {0};
    for (int r = 0; r < node->height; r++) {
        const column_frame *frame = &p->turned->columns[node->rows[r]];
        const bool below = r >= node->width;
        load_row *given = below ? rows + d * r : front->forces + front->places[r];
        UNROLLED for (int j = 0; j < d; j++) {
            const floats force = (below ? -frame->unscale[j] : 1) * load_lanes(given + j)[v];
            UNROLLED for (int i = 0; i < d; i++) { rotated[i][j] += frame->rotation[i][j] * force; }
            lost[j] -= force;
            mean[j] += (below ? weights[r - node->width] : 0) * frame->rotation[j];
        }
    }
    UNROLLED for (int i = 0; i < d; i++) {
        const floats net = rotated[i][0] + rotated[i][1] + rotated[i][2];
        UNROLLED for (int j = 0; j < d; j++) { lost[j] += mean[i][j] * net; }
    }
    for (int r = node->width; r < node->height; r++) {
        UNROLLED for (int i = 0; i < d; i++) {
            load_lanes(front->forces + front->places[r] + i)[v] +=
                weights[r - node->width] * lost[i];
        }
    }
}

static void carry(const void *self, const load_front *front) {
    const packed *p = self;
    const supernode *shape = &p->s->supernodes[front->supernode];
    const packed_node *node = &p->nodes[front->supernode];
    const int d = p->s->dimension, width = d * shape->width;
    const load_span loads = front->loads;
    const unsigned mode = floats_flush_subnormals();
    load_row *own = front->forces + front->places[0], *rows = front->work + node->lead;
    memset(front->work, 0, node->granules * GRANULE * sizeof *rows);
    for (int c = 0; c < shape->width; c++) {
        for (int i = 0; i < d; i++) {
            load_scale(loads, rows + d * c + i, p->turned->scales[shape->first + c][i],
                       own + d * c + i);
        }
    }
    for (int j = 0; j < node->panel_count; j++) {
        const panel *next = &p->panels[node->first_panel + j];
        eliminate(p, next, loads, front->work, front->solved + (next->first - node->lead));
    }
    for (int r = shape->width; r < shape->height; r++) {
        for (int i = 0; i < d; i++) {
            load_add(loads, front->forces + front->places[r] + i,
                     p->turned->columns[shape->rows[r]].unscale[i], rows + d * r + i);
        }
    }
    // Nothing turns in one dimension.
    if (front->turned && p->turned->nodes[front->supernode].turns) {
        FOR_LOAD_VECTORS(v, loads) {
            if (d == 3) {
                restore_net_force(3, p, front, rows, v);
            } else {
                restore_net_force(2, p, front, rows, v);
            }
        }
    }
    memcpy(own, rows, width * sizeof *own);
    floats_restore_mode(mode);
}

static void multiply(load_span rows, load_span columns, int depth, const load_row *A,
                     const load_row *B, load_row *C) {
    const unsigned mode = floats_flush_subnormals();
    loads_multiply(rows, columns, depth, A, B, C);
    floats_restore_mode(mode);
}

const packed_load_kernels ISA_NAME(packed_load_kernels) = {carry, multiply};
