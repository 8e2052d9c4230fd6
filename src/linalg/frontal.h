// Recomputes the packed factor in single precision, supernode by supernode.
//
// This is the multifrontal method. A supernode's front is the dense lower triangle over its rows:
// the matrix's entries plus what its children left. Eliminating its columns gives its part of the
// factor, which is packed at once, and leaves the rest for its parent.
//
// A front is stored in strips of STRIP rows, column after column, so that the multiplications read
// it as it lies. A strip needs only the strips above it, which is how threads share a large front.
#ifndef LINALG_FRONTAL_H
#define LINALG_FRONTAL_H

#include "linalg/packed.h"

enum { STRIP = 48, TILE_WIDTH = 6 };

typedef struct {
    int padding; // unit columns before the real ones, which make `pivots` whole tiles
    int pivots, size;
    int first_child, next_sibling;
    bool shared; // in `shared` rather than in its worker's memory
    bool kept;   // in neither: it outlasts the factorisation, for the next to start from
    size_t offset;
    float *numbers;   // unless it is in its worker's memory
    int *parent_rows; // of each row after the pivots
} front;

// The kept fronts of one factor. Each has memory of its own, which stays where it is when the shape
// changes elsewhere. All zero is empty.
typedef struct {
    buffer memory;
    int count;
    buffer *by_group;
} kept_fronts;

typedef enum {
    FRONT_IDLE,
    FRONT_UPDATE, // its part of the factor stands, but its parent needs what it leaves
    FRONT_WHOLE
} front_task;

typedef struct {
    const scaled_matrix *A;
    packed *into;
    kept_fronts *kept;
    bool partial; // it follows `tasks`
} frontal_job;

typedef struct {
    bool keeps;  // some fronts
    bool fine;   // the work comes in pieces small enough for instalments
    bool square; // as frontal_inverse.h has them
} frontal_style;

// All zero is empty.
typedef struct {
    buffer index_memory, work_memory;
    const symbolic *s;
    frontal_style style;
    const struct frontal_kernels *kernels;
    branches tree;
    front *fronts;
    front_task *tasks;
    float *shared, *private, *panel_scratch;
    size_t private_size;
    atomic_int *strips_done; // for the trunk front under way
    // The factorisation under way.
    frontal_job job;
    double done;            // a share of its work
    atomic_bool indefinite; // as far as single precision can tell
} frontal;

// Replaces `f`, and borrows `s`.
bool frontal_lay_out(context *ctx, const symbolic *s, frontal_style style, frontal *f);
void frontal_clear(context *ctx, frontal *f);

// Makes room for the kept fronts of supernodes [begin, end). Those of unchanged size stay intact.
bool frontal_place_kept(context *ctx, frontal *f, kept_fronts *kept, int begin, int end);
void frontal_clear_kept(context *ctx, kept_fronts *kept);

// Borrows what the job points to, until its work is done.
void frontal_start(frontal *f, frontal_job job);
// Works on until about this share is done, and at 1 to the end.
bool frontal_advance(context *ctx, frontal *f, double until);

static inline int strip_count(const front *own) { return round_up(own->size, STRIP) / STRIP; }

static inline size_t strip_offset(int strip) {
    return (size_t)STRIP * STRIP * strip * (strip + 1) / 2;
}

static inline float *front_memory(const frontal *f, int k, int worker) {
    const front *own = &f->fronts[k];
    return own->numbers ? own->numbers : f->private + f->private_size * worker + own->offset;
}

static inline float *frontal_panel_scratch(const frontal *f, int worker) {
    return f->panel_scratch + packed_scratch_floats(f->s) * worker;
}

typedef struct frontal_kernels {
    // Assembles and eliminates one strip. `done` is NULL where one thread takes them all in order.
    void (*strip)(frontal *f, int supernode_index, int strip, atomic_int *done, int worker);
    column_reader *read;
} frontal_kernels;

typedef struct {
    const float *numbers;
    int padding;
} front_columns; // what `read` reads

ISA_DECLARE(frontal_kernels, frontal_kernels);

#endif
