// The six rigid motions: translations along x, y and z, then rotations about them.
#ifndef MODEL_RIGID_H
#define MODEL_RIGID_H

#include "linalg/block.h"

enum { RIGID_MOTIONS = 6 };

// What one of them does to a point at this offset from the centre. It is zero if it would leave the
// dimension.
static inline vec4 rigid_motion(int dimension, int motion, vec4 offset) {
    const int next = (motion + 1) % 3, last = (motion + 2) % 3;
    vec4 move = {0};
    if (motion < 3 && motion < dimension) {
        move[motion] = 1;
    } else if (motion >= 3 && next < dimension && last < dimension) {
        move[next] = -offset[last];
        move[last] = offset[next];
    }
    return move;
}

#endif
