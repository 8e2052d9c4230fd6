// The upward pass of a solve, for unit loads on a bundle of vertices at once. With the factor as
// L D L', it finds Y = L^-1 loads, which is zero off their paths to the elimination tree's root.
#ifndef LINALG_LOADS_H
#define LINALG_LOADS_H

#include "linalg/symbolic.h"

// A bundle's loads, three to a vertex, fill a tile of the widest vectors.
enum { LOAD_ROW_BYTES = 3 * 64, MOST_LOADS = LOAD_ROW_BYTES / sizeof(float) };

// A form may use this many rows of work space beyond a supernode's own.
enum { SPARE_LOAD_ROWS = 32 };

// One scalar row of the factor under each load, in the form's precision.
typedef union {
    _Alignas(64) double doubles[LOAD_ROW_BYTES / sizeof(double)];
    float floats[MOST_LOADS];
} load_row;

typedef struct {
    int begin, end;
} load_span;

// Each supernode in turn makes its columns' forces those of Y, and passes the rest on.
typedef struct {
    int supernode;
    bool turned;
    load_span loads;   // that reach it; the others' forces are zero
    load_row *forces;  // of the bundle
    const int *places; // where each of the supernode's rows starts in `forces`
    load_row *solved;  // gets -D^-1 Y for its columns, unless D is the identity
    load_row *work;
} load_front;

typedef void load_step(const void *self, const load_front *front);
// C -= A' B over `depth` rows, for some of A's loads and at least some of B's.
typedef void load_product(load_span of_A, load_span of_B, int depth, const load_row *A,
                          const load_row *B, load_row *C);

// A form of the factor, as the loads meet it.
typedef struct {
    const void *self;
    bool in_floats;
    bool has_diagonal; // D is not the identity
    double unit;       // of Y
    // Row i holds the forces that stand for a unit load on a column's axis i.
    mat3 (*unit_loads)(const void *self, bool turned, int column);
    load_step *carry;
    load_product *multiply;
} load_carrier;

#endif
