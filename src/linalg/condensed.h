// The inverse among a few vertices: G = Y' D^-1 Y, where Y is the upward pass of their unit loads.
// Y is kept, so that further vertices cost only their own paths and products.
#ifndef LINALG_CONDENSED_H
#define LINALG_CONDENSED_H

#include "linalg/loads.h"

typedef struct condensed condensed;

// Borrows the context. Returns NULL when out of memory.
condensed *condensed_create(context *ctx);
// These two take NULL. The second is for each new factor.
void condensed_destroy(condensed *c);
void condensed_forget(condensed *c);

// The factor, and the arguments of factor_condense.
typedef struct {
    const symbolic *s;
    load_carrier carrier; // all zero if there are no columns
    bool turned;
    int known, count;
    const int *vertices;
    double *G;
    size_t stride;
} condensed_request;

bool condensed_extend(condensed *c, const condensed_request *request);

#endif
