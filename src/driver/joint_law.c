// Alart and Curnier's equations for one contact, with u its move and r a stiffness:
//     load     = max(0, load - r gap)
//     friction = friction - r u, cut down to the coefficient times that
// Their values are exact, so they have the right answer. Their slopes are those of rounded corners,
// so a contact that is about to change its state is already felt.
#include "driver/joint.h"

// Over the contact's own stiffness: r, and the stiffest spring. Below that one, contacts that
// repeat each other leave the matrix definite.
static const double SCALE = 0.3;
static const double STIFFEST = 100;
// Far from the answer the stiffest is this, over the square of the caution. Stiffer ones would give
// huge forces to contacts that are not yet true, and those would throw the next move.
static const double CAUTIOUS_SPRING = 0.7;
// A force that goes to and fro adds the first share of its swing to the width, and braces its
// vertices by the second share of it for a short move.
static const double SWING_WIDTH = 0.55, SWING_BRACE = 0.1;
// An unloaded contact that is less closed than this has no spring.
static const double LEAST_CLOSED = 0.01;
// A force under this share of r times the gap comes of the rounding alone.
static const double SPURIOUS = 0.1;
static const double FORGETTING = 0.7; // of a swing, at each iteration
static const double EXCUSED_SLACK = 0.7;

static double scale_of(const contact *c) { return SCALE * c->stiffness; }

static vec4 move_of(const model *m, const contact *c, const vec4 *x) {
    return contact_move(m, c, &c->plane, x);
}

double joint_breach(const model *m, const contact *c, const vec4 *x) {
    return fmin(contact_load(c), scale_of(c) * contact_opening(m, c, move_of(m, c, x)));
}

static bool excuse(contact *c, vec4 error) {
    const vec4 excused = c->excused + error;
    const bool fits = vec4_dot(error, error) > 0 && vec4_length(excused) < EXCUSED_SLACK * c->slack;
    c->excused = fits ? excused : c->excused;
    return fits;
}

// With much friction, a contact may fit neither of two states by a hair, and would change for ever.
// Twice the error leaves it as far inside its state as it was outside.
bool joint_excuse(const model *m, contact *c, const vec4 *x) {
    const vec4 move = move_of(m, c, x), friction = contact_across(c, c->multiplier);
    if (contact_load(c) <= 0) {
        return excuse(c, 2 * fmin(0, contact_opening(m, c, move)) * c->normal);
    }
    const double along = vec4_dot(move, friction);
    return c->friction > 0 && along > 0 && !contact_sticks(c, c->multiplier) &&
           excuse(c, 2 * along / vec4_dot(friction, friction) * friction);
}

// The slope of max(0, z), rounded.
static double ramp_slope(double z, double width) {
    return width > 0 ? (1 + z / sqrt(z * z + width * width)) / 2 : z > 0;
}

// Along an axis where a projection has this slope, the force changes by this many times its error.
static double gain_of(double slope, const joint_care *care) {
    const double give = fmax(1 / STIFFEST, care->caution * care->caution / CAUTIOUS_SPRING);
    return 1 / fmax(1 - slope, SCALE * give);
}

static void linearise_friction(contact *c, vec4 move, double load, double width,
                               const joint_care *care) {
    const double drag = care->drag * fmax(0, 1 - care->caution);
    const vec4 friction = contact_across(c, c->multiplier);
    const vec4 trial = friction - scale_of(c) * contact_across(c, move);
    const double size = vec4_length(trial), limit = c->friction * load;
    const vec4 way = size > 0 ? trial / size : trial;
    const double stuck = ramp_slope(limit - size, limit * width / (limit + width) / 2);
    const double turning = size > limit ? fmax(stuck, limit / size) : stuck;
    const double along = scale_of(c) * stuck * gain_of(stuck, care);
    const double aside = scale_of(c) * turning * gain_of(turning, care);
    const mat3 level = mat3_add(mat3_diagonal(aside), -aside, mat3_outer(c->normal, c->normal));
    c->spring.across = mat3_add(level, along - aside, mat3_outer(way, way));
    c->spring.drag = drag * (1 - stuck) * c->friction * way;

    const vec4 error = fmin(size, limit) * way - friction, radial = vec4_dot(error, way) * way;
    c->tried += friction + gain_of(stuck, care) * radial +
                gain_of(turning, care) * (error - radial) +
                (vec4_dot(c->tried, c->normal) - load) * c->spring.drag;
}

// Far from the answer, the gap's curvature can leave the matrix nearly singular. This outweighs it.
static double brace_of(const contact *c, const vec4 *x) {
    vec4 slopes[SOLVER_CONTACT_ARITY];
    double sum = 0;
    if (contact_load(c) > 0 && contact_find_slopes(c, x, slopes)) {
        for (int a = 0; a < c->count; a++) {
            sum += vec4_length(slopes[a]);
        }
    }
    return contact_load(c) * sum / c->count;
}

void joint_linearise(const model *m, contact *c, const vec4 *x, const joint_care *care) {
    const vec4 move = move_of(m, c, x);
    const double load = contact_load(c), trial = load - scale_of(c) * contact_opening(m, c, move);
    const double swing = SWING_WIDTH * c->swing,
                 width = sqrt(care->width * care->width + swing * swing);
    const double closed = ramp_slope(trial, width), pushed = fmax(0, trial);
    c->spring = (contact_spring){0};
    c->tried = (vec4){0};
    if (c->stiffness == 0 || (closed < LEAST_CLOSED && load == 0)) {
        return;
    }
    c->spring.along = scale_of(c) * closed * gain_of(closed, care);
    c->spring.brace = care->caution * brace_of(c, x) + SWING_BRACE * c->swing / joint_short_move(m);
    c->tried = (load + gain_of(closed, care) * (pushed - load)) * c->normal;
    if (c->friction * pushed > 0) {
        linearise_friction(c, move, pushed, width, care);
    }
}

vec4 joint_relief(const contact *c, vec4 move) {
    return c->spring.along * vec4_dot(move, c->normal) * (c->normal + c->spring.drag) +
           mat3_apply(&c->spring.across, move);
}

// Sets its limit to match.
static vec4 admit_force(contact *c, double load, vec4 friction) {
    const double size = vec4_length(friction);
    c->limit = c->friction * load;
    return load * c->normal + (size > c->limit ? c->limit / size : 1) * friction;
}

void joint_retreat(contact *c, double share) {
    const vec4 force = c->multiplier - share * c->change;
    c->change *= 1 - share;
    c->multiplier = admit_force(c, fmax(0, vec4_dot(force, c->normal)), contact_across(c, force));
}

static void set_force(contact *c, double load, vec4 friction) {
    const vec4 force = admit_force(c, load, friction);
    const vec4 change = force - c->multiplier;
    const bool swings = vec4_dot(change, c->change) < 0;
    c->swing =
        FORGETTING * c->swing + (swings ? fmin(vec4_length(change), vec4_length(c->change)) : 0);
    c->change = change;
    c->multiplier = force;
}

void joint_advance(const model *m, contact *c, const vec4 *x, const vec4 *direction, double share) {
    if (c->spring.along == 0) {
        set_force(c, 0, (vec4){0});
        return;
    }
    const vec4 step = contact_gather(c, &c->plane, direction), move = move_of(m, c, x) + step;
    const vec4 force = c->multiplier + share * (c->tried - joint_relief(c, step) - c->multiplier);
    const double opening = contact_opening(m, c, move), load = vec4_dot(force, c->normal);
    const bool opens = load <= 0 || (share == 1 && load < SPURIOUS * scale_of(c) * opening);
    set_force(c, opens ? 0 : load, contact_across(c, force));
    // What the stiffest spring gives way by is a disagreement between contacts that nearly repeat
    // each other, whose forces would grow without end in trying to mend it.
    if (share == 1 && !opens && c->spring.along > STIFFEST / 2 * c->stiffness) {
        const bool sticks = contact_sticks(c, c->multiplier);
        excuse(c, opening * c->normal + (sticks ? contact_across(c, move) : (vec4){0}));
    }
}
