// Tells how precisely a file stored its coordinates, from their type and their digits.
#ifndef MESH_PRECISION_H
#define MESH_PRECISION_H

#include "mesh/decimal.h"

#include <stdint.h>

// What the coordinates so far have shown. All zeros is the start.
typedef struct {
    bool declared_single;
    int most_digits;       // significant ones, of a number with decimals
    int decimals;          // of the latest such number
    bool decimals_vary;    // as they do unless the format is like %f
    double float_distance; // the largest relative distance from a coordinate to the nearest float
    uint32_t float_bits;   // the union of those floats' bits
} mesh_precision;

// `spelling` is all zeros for a binary number.
void mesh_precision_observe(mesh_precision *seen, double coordinate, mesh_spelling spelling);
double mesh_precision_estimate(const mesh_precision *seen);

#endif
