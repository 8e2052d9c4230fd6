// Seeded cases across mesh, material, load and time step, for the suite `policies`.
#ifndef BENCH_DRAWS_H
#define BENCH_DRAWS_H

#include <jansson.h>

// Adds "draw-1" to "draw-100" to the table of cases.
void draws_add(json_t *table);

#endif
