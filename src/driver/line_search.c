#include "driver/line_search.h"

#include "linalg/vector.h"

static const double SUFFICIENT_DECREASE = 1e-4; // Armijo's share of the slope
// A shorter step is within these shares of the one refused, so that neither side stalls.
static const double LEAST_SHRINK = 0.2, MOST_SHRINK = 0.5;
// Below this share of the first step, an energy that has still not fallen does not have this slope.
static const double HOPELESS_STEP = 1e-6;
// A step has stopped at a wall if it keeps this share of its first slope. It has jumped a kink if
// the slope has turned, and is over the second share.
static const double WALL_SLOPE = 0.99, KINK_SLOPE = 0.5;
// The slope can be round-off too, and then a residual that has fallen to this share decides.
static const double CLEAR_GAIN = 0.5;
enum { MOST_TRIALS = 60, MOST_WALL_TRIALS = 30, MOST_KINK_TRIALS = 8 };
// Smooth problems are over in fewer iterations, and should not pay for the tests of walls and
// kinks.
enum { SMOOTH_AGE = 10 };
// After this many iterations, only a step that still descends at its end is taken to have
// descended.
enum { LONG_SOLVE = 50 };

bool line_search_try(engine *e, double alpha, bool arrives) {
    model *m = e->m;
    if (alpha < 1 || !arrives) {
        return energy_evaluate(m, e->now.x, alpha, e->direction, &e->trial);
    }
    vec4 *x = e->trial.x;
    vector_add(e->ctx, e->now.x, 1, e->direction, x);
    EACH_PINNED(m, v) {
        x[v] = vec4_without(x[v], m->fixed[v]) + vec4_only(e->targets[v], m->fixed[v]);
    }
    return energy_evaluate(m, x, 0, NULL, &e->trial);
}

static double slope_at_trial(const engine *e) {
    return vector_dot(e->ctx, e->trial.g, e->direction);
}

// Where the energy's change is lost in its round-off, the slope at the trial decides. A parabola
// has fallen unless its slope has reversed in full, but across a kink that would let steps go to
// and fro.
static bool judge_descent(engine *e, const search_request *request, double alpha, bool *accepted) {
    const double slope = request->slope;
    const bool feasible = isfinite(e->trial.energy);
    *accepted = e->trial.energy - e->now.energy <=
                    request->allowance + SUFFICIENT_DECREASE * alpha * slope ||
                (engine_options(e)->no_line_search && feasible);
    if (*accepted || !feasible) {
        return true;
    }
    if (!engine_know_roundoff(e)) {
        return false;
    }
    const bool may_cycle =
        e->s.stats.iterations > LONG_SOLVE && inverse_traits_of(e->inverse).faithful;
    *accepted = e->trial.energy - e->now.energy <= e->now.energy_roundoff &&
                (e->trial.norm < CLEAR_GAIN * e->now.norm ||
                 slope_at_trial(e) <= (may_cycle ? 0 : -KINK_SLOPE * slope));
    return true;
}

static bool try_and_judge(engine *e, const search_request *request, double alpha, bool *accepted) {
    if (!line_search_try(e, alpha, request->arrives)) {
        return false;
    }
    const double fall = e->now.energy - e->trial.energy;
    switch (request->goal) {
    case SEEK_DESCENT:
        return judge_descent(e, request, alpha, accepted);
    case SEEK_LOWER:
        *accepted = fall > 0;
        break;
    case SEEK_FEASIBLE:
        *accepted = isfinite(e->trial.energy);
        break;
    case SEEK_CURVATURE:
        *accepted = fall > 0 && fall + 2 * alpha * request->slope > e->now.energy_roundoff;
        break;
    }
    return true;
}

// A step that ends on a steep upward slope has jumped a kink, such as friction's narrow stick zone,
// and the next would jump back. The tangents on its two sides meet at the kink.
static bool land_on_kink(engine *e, double slope, double *alpha) {
    const double accepted = *alpha, accepted_energy = e->trial.energy;
    double at[2] = {0, 0}, energies[2] = {e->now.energy, 0}, slopes[2] = {slope, 0};
    for (int trial = 0; trial < MOST_KINK_TRIALS && isfinite(e->trial.energy); trial++) {
        const double here = slope_at_trial(e);
        if ((trial == 0 ? here : fabs(here)) <= -KINK_SLOPE * slope) {
            break;
        }
        const int side = here > 0;
        at[side] = *alpha;
        energies[side] = e->trial.energy;
        slopes[side] = here;
        const double width = at[1] - at[0];
        const double meet =
            (energies[1] - energies[0] - slopes[1] * width) / (slopes[0] - slopes[1]);
        *alpha = at[0] + (meet > 0 && meet < width ? meet : width / 2);
        if (!line_search_try(e, *alpha, false)) {
            return false;
        }
    }
    if (e->trial.energy <= accepted_energy + e->now.energy_roundoff) {
        return true;
    }
    *alpha = accepted;
    return line_search_try(e, accepted, false);
}

// A shortened step that still has nearly its first slope has stopped short of a wall, such as a
// stiff contact, which the next direction would not know either. Bisection goes on to meet it.
static bool reach_wall(engine *e, const search_request *request, double refused, double *alpha) {
    bool accepted = true;
    for (int trial = 0; trial < MOST_WALL_TRIALS; trial++) {
        if (accepted && slope_at_trial(e) > WALL_SLOPE * request->slope) {
            return true;
        }
        const double middle = (*alpha + refused) / 2;
        if (!try_and_judge(e, request, middle, &accepted)) {
            return false;
        }
        *(accepted ? alpha : &refused) = middle;
    }
    return accepted || line_search_try(e, *alpha, false);
}

// `refused` is the trial before the accepted one, if its energy was finite.
static bool refine_descent(engine *e, const search_request *request, double alpha, double refused) {
    const bool suspect = !e->m->contacts.joint &&
                         (alpha < request->limit || e->s.age > SMOOTH_AGE) &&
                         request->most_trials == 0 && !engine_options(e)->no_line_search &&
                         !inverse_traits_of(e->inverse).smooths;
    if (suspect && refused > 0 && !reach_wall(e, request, refused, &alpha)) {
        return false;
    }
    if (suspect && !land_on_kink(e, request->slope, &alpha)) {
        return false;
    }
    const bool unmoved = e->trial.energy == e->now.energy && e->trial.norm == e->now.norm;
    e->s.step = unmoved ? 0 : alpha;
    return true;
}

// The minimum of the parabola through both energies and the first slope, kept within bounds. Among
// many contacts the energy is flat up to a wall, and no parabola fits.
static double shrink_factor(const engine *e, const search_request *request, double alpha) {
    const double rise =
        e->trial.energy - e->now.energy - request->allowance - alpha * request->slope;
    if (request->goal != SEEK_DESCENT || !isfinite(rise) || e->m->contacts.joint) {
        return MOST_SHRINK;
    }
    return fmin(MOST_SHRINK, fmax(LEAST_SHRINK, -0.5 * alpha * request->slope / rise));
}

bool line_search(engine *e, const search_request *request) {
    const bool descends = request->goal == SEEK_DESCENT;
    const double slope = request->slope;
    const int most_trials = request->most_trials ? request->most_trials : MOST_TRIALS;
    e->s.step = 0;
    if (descends && (!isfinite(slope) || (slope >= 0 && !engine_options(e)->no_line_search))) {
        return true;
    }
    double alpha = request->limit, refused = 0;
    for (int trial = 0; trial < most_trials && alpha > 0; trial++) {
        if (descends && alpha < HOPELESS_STEP * request->limit &&
            -alpha * slope < 4 * e->now.energy_roundoff) {
            break;
        }
        bool accepted = false;
        if (!try_and_judge(e, request, alpha, &accepted)) {
            return false;
        }
        if (accepted) {
            e->s.step = alpha;
            return !descends || refine_descent(e, request, alpha, refused);
        }
        refused = isfinite(e->trial.energy) ? alpha : 0;
        alpha *= shrink_factor(e, request, alpha);
    }
    return true;
}
