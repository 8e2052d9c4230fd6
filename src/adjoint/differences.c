#include "adjoint/differences.h"

#include <float.h>
#include <math.h>

static const double GOOD_ENOUGH = 1e-7;
static const double GROWTH = 1e3, SHRINKING = 1e-2;
// Noise can halve the doubt by chance, where a better step cuts it by far more than this.
static const double IMPROVEMENT = 1e-2;
enum { MOST_TRIES = 6 };

// Moves the input by that many steps from its centre.
static void displace(const batch_walk *walk, batch_input varied, int steps) {
    for (size_t lane = 0; lane < walk->count; lane++) {
        lane_step *own = &walk->lanes[lane];
        own->span = (own->centre + own->step) - (own->centre - own->step);
        varied.at[lane * varied.lane_step] = own->centre + steps * own->step;
    }
}

// Takes the lane's slopes if they are its best, and chooses its next step.
static void judge(const batch_walk *walk, size_t lane, bool first) {
    const double *behind = walk->call.batch.gradient;
    lane_step *own = &walk->lanes[lane];
    double change = 0, bend = 0, size = 0;
    for (int k = 0; k < walk->call.shape.size; k++) {
        const size_t at = batch_place(walk, lane, k);
        change += fabs(walk->ahead[at] - behind[at]);
        bend += fabs(walk->ahead[at] + behind[at] - 2 * walk->gradient[at]);
        size += fabs(walk->gradient[at]);
    }
    // A step that changes nothing may be too short, and one that leaves the doubles is too long.
    const double noise = DBL_EPSILON * size, relative_bend = bend / change;
    const bool too_long =
        !isfinite(change) || (bend > GROWTH * noise && bend * relative_bend > noise);
    const double doubt =
        isfinite(change) && change > 0 ? noise / change + relative_bend * relative_bend : INFINITY;
    own->settled = !first && !(doubt <= IMPROVEMENT * own->doubt);
    if (own->settled) {
        return;
    }
    for (int k = 0; k < walk->call.shape.size; k++) {
        const size_t at = batch_place(walk, lane, k);
        walk->slopes[at] = (walk->ahead[at] - behind[at]) * (1 / own->span);
    }
    own->doubt = doubt;
    own->settled = doubt <= GOOD_ENOUGH || (!too_long && own->step >= own->longest);
    if (!own->settled) {
        own->step = too_long ? SHRINKING * own->step : fmin(GROWTH * own->step, own->longest);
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
