// Checks that surfaces and obstacles share. `owner` names the one in a message.
#ifndef COLLISION_INPUT_H
#define COLLISION_INPUT_H

#include "collision/handle.h"

enum { INPUT_MOST_ITEMS = 200000000 }; // vertices or faces, of surfaces and obstacles together

bool input_check_count(condense_collision *c, const char *owner, const char *name, int held,
                       int more);
// That it is finite and not negative.
bool input_check_amount(condense_collision *c, const char *owner, const char *name, double value);
// Appends all the faces or none. Their corners are counted from the first of `points`.
bool input_add_faces(condense_collision *c, const char *owner, int count, const int *corners,
                     range points);

#endif
