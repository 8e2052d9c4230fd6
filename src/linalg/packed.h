// A Cholesky factor at 16 bits an entry, laid out for the solve to stream through.
//
// Each supernode is cut into panels of up to PANEL_WIDTH columns. With L11 a panel's triangle and
// L21 the rows below, it stores (L11 L11')^-1 in single precision, and L21 L11^-1 as integers with
// one scale a column. Rows come in granules of 16, and a granule whose entries are negligible is
// left out.
#ifndef LINALG_PACKED_H
#define LINALG_PACKED_H

#include "linalg/branches.h"
#include "linalg/loads.h"
#include "linalg/turning.h"

enum { PANEL_WIDTH = 12, GRANULE = 16 };

// Rows and columns are places in the supernode's work vector, which starts `lead` places early so
// that the rows below its columns begin at a granule.
typedef struct {
    // Each kind of number is a stream of its own, which the solve reads in order.
    size_t header;  // its columns' scales, and then the numbers of its granules
    size_t inverse; // which only the upward pass reads
    size_t granules;
    int first, width;
    int kept;
} panel;

typedef struct {
    int lead, granules;
    int first_panel, panel_count;
    int *slots; // where each row is in `y`
} packed_node;

// A branch adds to its ancestors' rows in slots of its own, which its parent then collects.
typedef struct {
    int first_slot, slot_count;
    int *parent_slots;
} packed_branch;

// All zero is empty.
typedef struct packed {
    buffer index_memory, number_memory;
    const symbolic *s;
    const struct packed_kernels *kernels;
    branches tree;
    const turning *turned;
    packed_branch *branches;
    packed_node *nodes;
    panel *panels;
    float *headers, *inverses, *granules;
    float4 *y;
    size_t stride; // of a column in scratch memory
    float *work;   // one such column for each worker
    // The solve under way.
    bool rotated;
    const vec4 *b;
    vec4 *x;
} packed;

// Makes room for a factor, whose numbers are yet to be stored. Borrows `s` and `turned`.
bool packed_lay_out(context *ctx, const symbolic *s, const turning *turned, bool will_grow,
                    packed *p);
void packed_clear(context *ctx, packed *p);

static inline size_t packed_stride(const symbolic *s) {
    // An odd number of granules keeps the columns out of each other's cache sets.
    return round_up(s->dimension * s->tallest + 2 * GRANULE, 2 * GRANULE) + GRANULE;
}

// The scratch memory that packed_store_panel needs.
static inline size_t packed_scratch_floats(const symbolic *s) {
    return packed_stride(s) * (PANEL_WIDTH + 1);
}

// Writes rows [row, height) of one of a supernode's scalar columns to `to`. It may overwrite a
// granule on either side.
typedef void column_reader(const void *source, int column, int row, int height, float *to);
void packed_store_panel(packed *p, int supernode_index, int panel_index, column_reader *read,
                        const void *source, float *scratch);

// Takes the numbers of a supernode from one of the same width and height in another factor.
void packed_copy_supernode(packed *p, int supernode_index, const packed *from, int origin);

// Sets x = S (L L')^-1 S b on the factor's vertices. If `rotated`, both are for the body as
// `turned` has it.
void packed_solve(context *ctx, packed *p, bool rotated, const vec4 *b, vec4 *x);

// What a solve reads: the factor, its indices and the vectors.
double packed_bytes(const packed *p);

typedef struct packed_kernels {
    void (*store)(const packed *p, panel *into, int granules, float *columns);
    branch_job *solve;
} packed_kernels;

ISA_DECLARE(packed_kernels, packed_kernels);

typedef struct {
    load_step *carry; // for a `packed`
    load_product *multiply;
} packed_load_kernels;

ISA_DECLARE(packed_load_kernels, packed_load_kernels);

#endif
