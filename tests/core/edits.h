// A matrix that is edited as a simulator's is, with the fewest marks that a factor may be given.
#ifndef TESTS_CORE_EDITS_H
#define TESTS_CORE_EDITS_H

#include "core/matrix.h"

typedef struct {
    int epoch;  // its blocks are new each time that it is marked
    int degree; // when it was last marked
} edited_vertex;

typedef struct {
    matrix *m;
    edited_vertex *vertices;
    unsigned char *marks;
    int *pairs;
    int lasting_count, pair_count; // the pairs that last come first
    bool restructured;
    graph material;
} edited;

typedef enum {
    EDIT_STIFFEN,
    EDIT_GRAB,
    EDIT_RELEASE,
    EDIT_CUT,
    EDIT_TEAR,
    EDIT_STITCH,
    EDIT_TOUCH,
    EDIT_PART,
    EDIT_ADD_BODY,
    EDIT_KINDS
} edit_kind;

// Takes the matrix over, with new values and a request for a packed factor that expects changes.
edited *edits_start(matrix *m);

// Forgets the marks, makes one random edit, and brings the request up to date.
void edits_make(edited *e, edit_kind kind);
// The same for many pairs that pass, from each of the first `count` vertices to one of the last.
void edits_fold(edited *e, int count);

#endif
