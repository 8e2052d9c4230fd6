// How kernels read the packed factor's granules, which are vectors of rows for each pair of
// columns.
//
// A 32-bit word holds one row's entries in two neighbouring columns. Converting the word as it is
// gives the first, and shifting it left gives the second: no instruction set needs more than that.
#ifndef LINALG_GRANULE_H
#define LINALG_GRANULE_H

#include "linalg/floats.h"
#include "linalg/packed.h"

enum { GRANULE_VECTORS = GRANULE / FLOAT_COUNT, PREFETCH_FLOATS = 2048 };

typedef uint16_t granule_number __attribute__((may_alias));

KERNEL floats first_of(words pair) { return __builtin_convertvector(pair, floats); }

KERNEL floats second_of(words pair) { return first_of((words)((unsigned_words)pair << 16)); }

KERNEL granule_number *granule_numbers(float *header, int width) {
    return (granule_number *)(header + width);
}

#endif
