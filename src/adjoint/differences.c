#include "adjoint/differences.h"

#include <float.h>
#include <math.h>

static const double GOOD_ENOUGH = 1e-7;
static const double GROWTH = 1e3, SHRINKING = 1e-2;
// A shorter step that leaves more than this share of the change has only met noise.
static const double LESSENING = 0.1;
enum { MOST_TRIES = 8 };

// Moves the input by that many steps from its centre.
static void displace(const batch_walk *walk, batch_input varied, int steps) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        lane_step *own = &walk->lanes[lane];
        own->span = (own->centre + own->step) - (own->centre - own->step);
        varied.at[lane * varied.lane_step] = own->centre + steps * own->step;
    }
}

// The gradient's change over a lane's two steps, summed over its coordinates.
typedef struct {
    double change, doubt; // which is relative
    bool too_long;
} step_trial;

static step_trial measure(const batch_walk *walk, size_t lane) {
    const double *behind = walk->call.batch.gradient;
    double change = 0, bend = 0, noise = 0;
    for (int k = 0; k < walk->call.shape.size; k++) {
        const size_t at = batch_place(walk, lane, k);
        change += fabs(walk->ahead[at] - behind[at]);
        bend += fabs(walk->ahead[at] + behind[at] - 2 * walk->gradient[at]);
        noise += DBL_EPSILON * fabs(walk->gradient[at]);
    }
    if (!isfinite(change) || change == 0) {
        return (step_trial){change == 0 ? 0 : INFINITY, INFINITY, change != 0};
    }
    const double truncation = (bend / change) * (bend / change);
    return (step_trial){change, truncation + noise / change,
                        bend > GROWTH * noise && truncation > noise / change};
}

// Takes the lane's slopes if they are its best, and chooses its next step.
static void judge(const batch_walk *walk, size_t lane, bool first) {
    lane_step *own = &walk->lanes[lane];
    const step_trial now = measure(walk, lane);
    const bool better = own->shrinks ? now.change > 0 && now.change <= LESSENING * own->change
                                     : now.doubt <= own->doubt;
    if (!first && !better && isfinite(own->change)) {
        own->settled = true;
        return;
    }
    for (int k = 0; k < walk->call.shape.size; k++) {
        const size_t at = batch_place(walk, lane, k);
        walk->slopes[at] = (walk->ahead[at] - walk->call.batch.gradient[at]) * (1 / own->span);
    }
    const bool can_grow = (first || !own->shrinks) && own->step < own->longest;
    own->change = now.change;
    own->doubt = now.doubt;
    own->shrinks = now.too_long;
    own->settled = now.doubt <= GOOD_ENOUGH || !(now.too_long || can_grow);
    if (!own->settled) {
        const double longer =
            now.change > 0 ? fmin(GROWTH * own->step, own->longest) : own->longest;
        own->step = own->shrinks ? SHRINKING * own->step : longer;
    }
}

bool batch_difference(batch_walk *walk, batch_input varied) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        walk->lanes[lane].centre = varied.at[lane * varied.lane_step];
        walk->lanes[lane].settled = false;
    }
    bool settled = false;
    for (int tries = 0; tries < MOST_TRIES && !settled; tries++) {
        displace(walk, varied, 1);
        if (!batch_run(walk, walk->ahead)) {
            return false;
        }
        displace(walk, varied, -1);
        if (!batch_run(walk, NULL)) {
            return false;
        }
        settled = true;
        for (size_t lane = 0; lane < walk->count; lane++) {
            if (!walk->lanes[lane].settled) {
                judge(walk, lane, tries == 0);
            }
            settled &= walk->lanes[lane].settled;
        }
    }
    displace(walk, varied, 0);
    return true;
}
