#include "collision/input.h"

bool input_check_amount(condense_collision *c, const char *owner, const char *name, double value) {
    if (!isfinite(value)) {
        return fail(c, SOLVER_NOT_FINITE, "%s: its %s is not finite", owner, name);
    }
    return value >= 0 ||
           fail(c, SOLVER_BAD_ARGUMENT, "%s: its %s is %g, which is negative", owner, name, value);
}

bool input_check_count(condense_collision *c, const char *owner, const char *name, int held,
                       int more) {
    return more <= INPUT_MOST_ITEMS - held ||
           fail(c, SOLVER_TOO_LARGE, "%s: there would be more than %d %s in all", owner,
                INPUT_MOST_ITEMS, name);
}

bool input_add_faces(condense_collision *c, const char *owner, int count, const int *corners,
                     range points) {
    const int d = c->dimension;
    if (count < 0 || (count > 0 && !corners)) {
        return fail(c, SOLVER_BAD_ARGUMENT, "%s: it has %d faces%s", owner, count,
                    count < 0 ? "" : ", but they are NULL");
    }
    if (!input_check_count(c, owner, "faces", c->faces.count, count) ||
        !RESERVE(&c->pool, c->faces, (size_t)c->faces.count + count)) {
        return false;
    }
    for (int f = 0; f < count; f++) {
        const int *given = corners + (size_t)f * d;
        for (int k = 0; k < 3; k++) {
            const int vertex = given[k < d ? k : d - 1];
            if (vertex < 0 || vertex >= points.end - points.first) {
                return fail(c, SOLVER_BAD_ARGUMENT, "%s, face %d: vertex %d is out of range", owner,
                            f, vertex);
            }
            if (k < d && vertex == given[(k + 1) % d]) {
                return fail(c, SOLVER_BAD_ARGUMENT, "%s, face %d: vertex %d comes twice", owner, f,
                            vertex);
            }
            c->faces.at[c->faces.count + f].at[k] = points.first + vertex;
        }
    }
    c->faces.count += count;
    c->geometry.built = false;
    return true;
}
