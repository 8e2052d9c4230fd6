// What a form of the factor does. factor.c analyses and scales the matrix, and leaves the numbers
// to one of these tables. A factor without columns has no form.
#ifndef LINALG_FORM_H
#define LINALG_FORM_H

#include "linalg/factor.h"
#include "linalg/symbolic.h"

typedef struct {
    scaled_matrix A;
    const vec4 *pose;
    bool seeds; // a form in low precision takes this factor from one in doubles
    int blas_threads;
} form_request;

// `self` is what `create` returned.
typedef struct {
    // Borrows both. Returns NULL on failure.
    void *(*create)(context *ctx, const symbolic *s);
    void (*destroy)(void *self);
    // Borrows the scales until the next call.
    bool (*compute)(void *self, const form_request *request, bool *definite);
    // Sets x = S (L L')^-1 S b on the factor's vertices.
    bool (*solve)(void *self, bool turned, const vec4 *b, vec4 *x);
    double (*solve_bytes)(const void *self);

    // Each of these is NULL in a form that lacks it.
    void (*set_rotations)(const void *self, int first_vertex, int count, const mat3 *rotations);
    bool (*selected_inverse)(const void *self, double *values);
    double (*least_pivot)(const void *self);

    bool exact;
    // Nanoseconds on one core, of which only the ratios matter.
    double solve_cost_per_entry, compute_cost_per_entry, compute_cost_per_flop;
} form_table;

extern const form_table form_doubles, form_packed;

#endif
