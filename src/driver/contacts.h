// What the driver does about contacts. See model/contact.h.
#ifndef DRIVER_CONTACTS_H
#define DRIVER_CONTACTS_H

#include "driver/engine.h"

// Whether each iteration has a factor of its own, and finds the forces with it.
static inline bool contacts_are_joint(const engine *e) {
    return e->m->contacts.joint && e->m->contacts.all.count > 0;
}

// When a solve opens: chooses the way.
void contacts_begin(engine *e);
// Finds a direction that obeys the contacts. Unless it is `found`, they have gone over to springs,
// and it has to be sought again.
bool contacts_direct(engine *e, bool *found);
// Whether the direction would break a contact that bears no load.
bool contacts_block(const engine *e);
// Between iterations. It may change the energy, and then evaluates `now` again.
bool contacts_review(engine *e);

// course.c: after each direction that has new forces, which it may shorten.
void course_follow(engine *e);
// Contacts that contradict each other have huge forces, which would throw the body through all
// else. If nothing in the time step accounts for the direction's length, this drops it and the
// forces, before any callback sees them, and gives the step up if it may.
bool course_refuse_throw(engine *e, bool *refused);

// springs.c. The caller then evaluates `now` again.
bool springs_are_due(const engine *e);
void springs_run_round(engine *e);

#endif
