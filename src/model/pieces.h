// A body falls into pieces where its stiffness jumps, as at a steel tip on a rubber arm. A stiff
// piece moves almost rigidly, whatever the rest does.
#ifndef MODEL_PIECES_H
#define MODEL_PIECES_H

#include "model/model.h"

enum { STIFFNESS_JUMP = 300 }; // between two neighbours

static inline bool is_far_softer(const double *stiffness, int v, int than) {
    return STIFFNESS_JUMP * stiffness[v] < stiffness[than];
}

// The labels hold only while no vertex is added.
static inline bool has_pieces(const model *m) {
    return m->piece_count > 0 && m->piece_of.count == m->ctx->vertex_count;
}

// Sets the model's `piece_of` and `piece_count`, which is 0 if every body is in one piece. They
// last until the material changes.
bool pieces_find(model *m);

#endif
