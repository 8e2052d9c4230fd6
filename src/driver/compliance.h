// How contacts answer each other's forces through an inverse P: the matrix W' P W, where W has a
// row for each contact's normal and, if it has friction, one for each tangent. P does not couple
// separate bodies, so the matrix is a sum of dense blocks, one for each. What has been computed is
// kept while P stays as it is.
#ifndef DRIVER_COMPLIANCE_H
#define DRIVER_COMPLIANCE_H

#include "driver/coulomb.h"
#include "methods/inverse.h"

// A symmetric matrix that grows.
typedef struct {
    arena memory;
    double *at;
    int size, room;
} growing_matrix;

// The vertices of a contact that lie in one block.
typedef struct {
    vec4 axes[3];
    double weights[2][SOLVER_CONTACT_ARITY]; // of the normal, and of the tangents
    int vertices[SOLVER_CONTACT_ARITY];
    int count, rows;
    int first;      // of its rows
    unsigned claim; // the latest request that it served
} known_share;

typedef struct {
    LIST(int) touched; // vertices
    LIST(known_share) known;
    growing_matrix among_vertices, among_contacts;
    int wanted, rows; // by the request under way
    int computed;     // of those known
} compliant_block;

// All zero is empty.
typedef struct {
    unsigned version, requests; // the first is the inverse's
    LIST(int) block_of;         // each body
    LIST(int) place_of;         // each vertex's among its block's touched ones, from 1; 0 for none
    LIST(compliant_block) blocks;
    buffer scratch;
} compliance;

void compliance_release(context *ctx, compliance *c);

// The first step of a request. Sets the problem's blocks and each contact's shares of them, but for
// the matrices, and says how many rows the largest block is asked for.
bool compliance_list(compliance *c, model *m, unsigned version, contact *const *contacts,
                     coulomb_problem *p, int *most_rows, double *squares);
// The second, which computes what is new.
bool compliance_compute(compliance *c, inverse *inv, const inverse_moment *now, context *ctx,
                        coulomb_problem *p);

#endif
