// Bodies that interact, with all that solves them.
#ifndef ISLANDS_ISLAND_H
#define ISLANDS_ISLAND_H

#include "driver/hot_spot.h"
#include "driver/integrator.h"
#include "driver/statics.h"

typedef struct {
    model m;
    engine e;
    context ctx;
    engine_settings settings; // the handle's, with its own share of a force tolerance
    integrator time;
    load_path path;
    hot_spot hot;
    arena memory;
    int index;
    bool pooled;     // its own loops run on all threads; otherwise it runs beside others, on one
    bool begun;      // it has the solve under way
    bool shows_move; // the callbacks' dx holds a move of its own
    bool corrected;  // by an update callback, since `now` was evaluated
    unsigned dealt_version, contacts_version;
} island;

// Of these vertices of the host's. The caller gives its model an `own_of`. NULL when out of memory.
island *island_create(input *given, int count, const int *vertices, const double *x);
void island_destroy(island *isle);

#endif
