// The copy of some contacts of the host's.
#ifndef INPUT_CONTACTS_H
#define INPUT_CONTACTS_H

#include "base/arena.h"

typedef LIST(solver_contact) contact_list;

// Checks them all first. `id` is their term's, or -1, and `given` may be the list's own array.
bool contact_list_assign(context *ctx, contact_list *list, int id, size_t count,
                         const solver_contact *given);

// Both poses are the host's.
double contact_gap_at(const solver_contact *c, int dimension, const double *start, const double *x);

#endif
