// A symmetric stress, as xx, yy, zz, xy, yz and xz.
#ifndef SPACE_STRESS_H
#define SPACE_STRESS_H

#include <math.h>

// sqrt(3/2) times the norm of the deviator.
static inline double stress_von_mises(const double stress[6]) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double difference = stress[i] - stress[(i + 1) % 3];
        sum += 0.5 * difference * difference + 3 * stress[3 + i] * stress[3 + i];
    }
    return sqrt(sum);
}

#endif
