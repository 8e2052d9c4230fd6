#include "driver/newmark.h"

#include <float.h>

// For rho = 1/3: beta = 1 / (1 + rho)^2, gamma = (3 - rho) / (2 + 2 rho), c0 = beta (5 + 3 rho) /
// 2, c2 = beta (1 - rho) / 2, and c1 makes their sum one. A lower rho lengthens periods more, and a
// higher one rings longer after a blow.
static const double BETA = 9.0 / 16, GAMMA = 1, C0 = 27.0 / 16, C2 = 3.0 / 16;
// In last digits of a position: what a move and a velocity may have lost to rounding.
static const double ROUNDING = 8;

newmark_response newmark_respond(double h, double h_before) {
    return h_before > 0 ? (newmark_response){h * sqrt(BETA / C0), h * BETA / GAMMA}
                        : (newmark_response){h * sqrt(0.5), h / 2};
}

// a - a_before. An axis whose velocity is just its move over the time was pinned, or took a
// backward Euler step, and that tells of one acceleration only.
static vec4 latest_change(double h_before, const newmark_past *past) {
    const vec4 bend = past->move - h_before * past->v;
    const double noise = ROUNDING * DBL_EPSILON * (past->reach + vec4_length(past->move));
    vec4 change = (bend + h_before / 2 * (past->v - past->v_before)) /
                  (h_before * h_before * (BETA - GAMMA / 2));
    for (int axis = 0; axis < 3; axis++) {
        change[axis] = fabs(bend[axis]) > noise ? change[axis] : 0;
    }
    return change;
}

newmark_flight newmark_fly(double h, double h_before, const newmark_past *past) {
    if (h_before == 0) {
        return (newmark_flight){h * past->v, past->v};
    }
    // `a` trails the true acceleration by gamma - 1/2 steps, so it moves when their length changes.
    const double r = h / h_before;
    const vec4 change = latest_change(h_before, past);
    const vec4 a = (past->v - past->v_before) / h_before + (0.5 - (GAMMA - 0.5) * r) * change;
    const vec4 a_new = ((C0 - 1) * a + C2 * r * change) / C0;
    return (newmark_flight){h * (past->v + h * ((0.5 - BETA) * a + BETA * a_new)),
                            past->v + h * ((1 - GAMMA) * a + GAMMA * a_new)};
}
