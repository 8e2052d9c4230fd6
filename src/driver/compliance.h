// How contacts answer each other's forces through an inverse P: the matrix W' P W, where W has a
// row for each contact's normal and, if it has friction, one for each tangent. What has been
// computed is kept while P stays as it is.
#ifndef DRIVER_COMPLIANCE_H
#define DRIVER_COMPLIANCE_H

#include "linalg/buffer.h"
#include "methods/inverse.h"

// A symmetric matrix that grows.
typedef struct {
    arena memory;
    double *at;
    int size, room;
} growing_matrix;

typedef struct {
    vec4 axes[3];
    double weights[SOLVER_CONTACT_ARITY];
    int vertices[SOLVER_CONTACT_ARITY];
    int count, rows;
    int first; // of its rows
} known_contact;

// All zero is empty.
typedef struct {
    unsigned version;   // of the inverse
    LIST(int) touched;  // vertices
    LIST(int) place_of; // each vertex's among those, from 1; 0 for none
    growing_matrix among_vertices, among_contacts;
    LIST(known_contact) known;
    buffer scratch;
} compliance;

void compliance_release(context *ctx, compliance *c);

// Makes it hold these contacts, and sets each one's `known_as` to its place in `known`.
bool compliance_learn(compliance *c, model *m, inverse *inv, const inverse_moment *now, int count,
                      contact *const *contacts);
// A contact's row of the matrix, among all that are known.
const double *compliance_row(const compliance *c, int row);

#endif
