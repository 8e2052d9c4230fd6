// Scalar vectors for set-up and bookkeeping. Axes past the dimension hold zero.
//
// They are structs, and not GCC's vectors as in collision/vector.h. With those, under GCC 12, the
// checks of a solid's shapes and a sheet's set-up were slow enough to add 3 to 5% to a short run.
#ifndef FEM_VECTOR_H
#define FEM_VECTOR_H

#include <math.h>

typedef struct {
    double at[3];
} fem_vector;

static inline fem_vector vector_load(const double *array, int dimension, int vertex) {
    const double *first = array + vertex * dimension;
    return (fem_vector){{first[0], dimension > 1 ? first[1] : 0, dimension > 2 ? first[2] : 0}};
}

static inline void vector_store(fem_vector a, int dimension, double *entries) {
    for (int i = 0; i < dimension && i < 3; i++) {
        entries[i] = a.at[i];
    }
}

static inline fem_vector vector_scale(double factor, fem_vector a) {
    return (fem_vector){{factor * a.at[0], factor * a.at[1], factor * a.at[2]}};
}

// a + factor b
static inline fem_vector vector_add(fem_vector a, double factor, fem_vector b) {
    return (fem_vector){
        {a.at[0] + factor * b.at[0], a.at[1] + factor * b.at[1], a.at[2] + factor * b.at[2]}};
}

static inline fem_vector vector_minus(fem_vector a, fem_vector b) { return vector_add(a, -1, b); }

static inline double vector_dot(fem_vector a, fem_vector b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline fem_vector vector_cross(fem_vector a, fem_vector b) {
    return (fem_vector){{a.at[1] * b.at[2] - a.at[2] * b.at[1],
                         a.at[2] * b.at[0] - a.at[0] * b.at[2],
                         a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline double vector_length(fem_vector a) { return sqrt(vector_dot(a, a)); }

static inline double vector_distance(fem_vector a, fem_vector b) {
    return vector_length(vector_minus(a, b));
}

static inline fem_vector vector_unit(fem_vector a) { return vector_scale(1 / vector_length(a), a); }

// The part of a that is perpendicular to a unit normal.
static inline fem_vector vector_across(fem_vector a, fem_vector normal) {
    return vector_add(a, -vector_dot(a, normal), normal);
}

typedef struct {
    fem_vector low, high;
} fem_box;

static inline fem_box fem_box_empty(void) {
    return (fem_box){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}};
}

static inline void fem_box_include(fem_box *box, fem_vector point) {
    for (int i = 0; i < 3; i++) {
        box->low.at[i] = point.at[i] < box->low.at[i] ? point.at[i] : box->low.at[i];
        box->high.at[i] = point.at[i] > box->high.at[i] ? point.at[i] : box->high.at[i];
    }
}

static inline double fem_box_diagonal(fem_box box) {
    double diagonal = 0;
    for (int i = 0; i < 3; i++) {
        diagonal = hypot(diagonal, fmax(0, box.high.at[i] - box.low.at[i]));
    }
    return diagonal;
}

#endif
