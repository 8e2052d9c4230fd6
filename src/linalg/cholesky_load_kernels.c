// The upward pass through a factor in doubles, for a bundle of loads.
#include "linalg/cholesky.h"
#include "linalg/load_lanes.h"

enum { COLUMNS_AT_ONCE = 12 }; // more would leave too much to the slow triangles

static void carry(const symbolic *s, const double *L, const load_front *front) {
    const supernode *node = &s->supernodes[front->supernode];
    const int d = s->dimension, width = d * node->width, height = d * node->height;
    const load_span loads = front->loads;
    load_row *own = front->forces + front->places[0], *work = front->work;
    memcpy(work, own, width * sizeof *work);
    memset(work + width, 0, (height - width) * sizeof *work);
    for (int first = 0, end; first < width; first = end) {
        const double *columns = L + (size_t)first * height;
        end = MIN(first + COLUMNS_AT_ONCE, width);
        for (int j = first; j < end; j++) {
            const double reciprocal = 1 / L[(size_t)j * height + j];
            FOR_LOAD_VECTORS(v, loads) {
                lanes force = load_lanes(work + j)[v];
                for (int k = first; k < j; k++) {
                    force -= L[(size_t)k * height + j] * load_lanes(own + k)[v];
                }
                load_lanes(own + j)[v] = reciprocal * force;
            }
        }
        loads_subtract(loads, height - end, end - first, columns + end, height, own + first,
                       work + end);
    }
    for (int r = node->width; r < node->height; r++) {
        for (int i = 0; i < d; i++) {
            load_add(loads, front->forces + front->places[r] + i, 1, work + d * r + i);
        }
    }
}

const cholesky_load_kernels ISA_NAME(cholesky_load_kernels) = {carry, loads_multiply};
