// Backtracking along the engine's direction, with care for the energy's round-off and for the kinks
// of contact.
#ifndef DRIVER_LINE_SEARCH_H
#define DRIVER_LINE_SEARCH_H

#include "driver/engine.h"

typedef enum {
    SEEK_DESCENT,   // a fall in proportion to the slope
    SEEK_LOWER,     // any fall
    SEEK_FEASIBLE,  // a finite energy
    SEEK_CURVATURE, // a fall that the slope does not explain
} search_goal;

typedef struct {
    search_goal goal;
    double limit;     // the share of the direction to try first
    int most_trials;  // 0 for as many as may help
    double slope;     // of the energy along the direction, for the goals that need it
    bool arrives;     // the whole move puts the pins exactly on their targets
    double allowance; // by which a descent may rise
} search_request;

// Leaves the accepted point in `trial` and its share in the state's `step`, or zero there.
bool line_search(engine *e, const search_request *request);
// Evaluates `trial` at one share.
bool line_search_try(engine *e, double alpha, bool arrives);

#endif
