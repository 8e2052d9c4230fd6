// Rigid motions.
#ifndef COLLISION_PLACEMENT_H
#define COLLISION_PLACEMENT_H

#include "collision/vector.h"

// Takes p to rows p + translation.
typedef struct {
    vec rows[3], translation;
} placement;

static inline vec placement_turn(const placement *p, vec a) {
    return (vec){vec_dot(p->rows[0], a), vec_dot(p->rows[1], a), vec_dot(p->rows[2], a), 0};
}

static inline vec placement_turn_back(const placement *p, vec a) {
    return p->rows[0] * a[0] + p->rows[1] * a[1] + p->rows[2] * a[2];
}

static inline vec placement_apply(const placement *p, vec a) {
    return placement_turn(p, a) + p->translation;
}

static inline vec placement_undo(const placement *p, vec a) {
    return placement_turn_back(p, a - p->translation);
}

// The axis of the turn from a to b, times its angle.
static inline vec placement_spin(const placement *a, const placement *b) {
    vec sines = {0};
    double cosine = -0.5;
    for (int i = 0; i < 3; i++) {
        const vec axis = {i == 0, i == 1, i == 2, 0};
        const vec before = placement_turn(a, axis), after = placement_turn(b, axis);
        sines += 0.5 * vec_cross(before, after);
        cosine += 0.5 * vec_dot(before, after);
    }
    return atan2(vec_length(sines), cosine) * vec_unit(sines);
}

static inline bool placement_turns(const placement *a, const placement *b) {
    return vec_square(a->rows[0] - b->rows[0]) + vec_square(a->rows[1] - b->rows[1]) > 0;
}

// Turns evenly, while `centre` goes straight.
static inline placement placement_between(const placement *a, const placement *b, vec centre,
                                          double share) {
    if (share == 0 || share == 1) {
        return share == 0 ? *a : *b;
    }
    const vec spin = share * placement_spin(a, b), axis = vec_unit(spin);
    const double cosine = cos(vec_length(spin)), sine = sin(vec_length(spin));
    placement p;
    for (int i = 0; i < 3; i++) {
        const vec unit = {i == 0, i == 1, i == 2, 0};
        const vec row =
            cosine * unit + sine * vec_cross(unit, axis) + (1 - cosine) * axis[i] * axis;
        p.rows[i] = placement_turn_back(a, row);
    }
    p.translation = vec_between(placement_apply(a, centre), placement_apply(b, centre), share) -
                    placement_turn(&p, centre);
    return p;
}

#endif
