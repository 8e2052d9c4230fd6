// Strain often gathers in a small part of a body, such as round a pin, and outdates the basis there
// long before it does anywhere else. A second engine then holds that part, with a basis of its own
// that is cheap to rebuild. It solves for those vertices at the end of each move of the others, so
// the outer iterations see a problem without them.
#ifndef METHODS_HOT_SPOT_H
#define METHODS_HOT_SPOT_H

#include <stdbool.h>

struct engine;

typedef struct hot_spot hot_spot;

// When the basis is outdated: makes, keeps or drops the hot spot, by the strain since its pose.
bool hot_spot_review(struct engine *e, bool *made);

// Changes the direction, so that where it ends the hot spot has an unbalanced force of at most
// `enough`, if a few iterations get there. That never raises the energy.
bool hot_spot_settle(struct engine *e, double enough);

void hot_spot_drop(struct engine *e);

#endif
