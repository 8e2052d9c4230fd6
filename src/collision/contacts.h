// The list of contacts, and its exchange with the solver.
#ifndef COLLISION_CONTACTS_H
#define COLLISION_CONTACTS_H

#include "collision/handle.h"

// Holds the contacts against the safe pose, where the candidates' distances must have been taken. A
// body whose contacts are wrong there becomes `troubled`. Only such bodies' contacts change, and
// `changed` is set if any does. With `afresh`, all do.
bool contacts_review(condense_collision *c, bool afresh, bool *changed);

bool exchange_publish(condense_collision *c, solver_update *update);
void exchange_read_forces(condense_collision *c);
// Sums them for each obstacle.
void exchange_total_forces(condense_collision *c);

#endif
