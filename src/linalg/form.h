// What a form of the factor does. factor.c analyses and scales the matrix, and leaves the numbers
// to one of these tables. A factor without columns has no form.
#ifndef LINALG_FORM_H
#define LINALG_FORM_H

#include "linalg/condensed.h"
#include "linalg/factor.h"

typedef struct {
    const symbolic *s;
    scaled_matrix A;
    const vec4 *pose;
    // NULL, or a mark for each vertex whose row differs from that of the factor that is held.
    const unsigned char *changed;
    const symbolic *before; // the shape of that factor
    bool expects_changes;
    int blas_threads;
} form_request;

// `self` is what `create` returned.
typedef struct {
    // Borrows the context. Returns NULL on failure.
    void *(*create)(context *ctx);
    void (*destroy)(void *self);
    // Says that the next request has another shape.
    void (*forget_shape)(void *self);
    // Borrows the shape and the scales until the next call, and drops any work under way.
    bool (*compute)(void *self, const form_request *request, bool *definite);
    // Sets x = S (L L')^-1 S b on the factor's vertices.
    bool (*solve)(void *self, bool turned, const vec4 *b, vec4 *x);
    load_carrier (*carrier)(const void *self);
    double (*solve_bytes)(const void *self);
    bool (*selected_inverse)(void *self, const vec4 *scale, double *values);

    // Each of these is NULL in a form that lacks it.
    // The first two compute a factor of the held one's shape aside, until a share of the work is
    // done. At 1 it replaces the held one, if it is definite. They borrow the matrix until then.
    bool (*begin)(void *self, const form_request *request);
    bool (*advance)(void *self, double until, bool *definite);
    double (*share_reached)(const void *self, const unsigned char *changed);
    void (*set_rotations)(const void *self, int first_vertex, int count, const mat3 *rotations);
    bool (*solve_block)(void *self, int count, vec4 *vectors);
    double (*least_pivot)(const void *self);
    bool (*sharpen)(void *self);                                    // as factor_sharpen
    bool (*condense)(void *self, const condensed_request *request); // in place of `carrier`

    bool exact;
    // Nanoseconds on one core, of which only the ratios matter.
    double solve_cost_per_entry, compute_cost_per_entry, compute_cost_per_flop;
} form_table;

extern const form_table form_doubles, form_packed, form_external_exact, form_external_single;

#endif
