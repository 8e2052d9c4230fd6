#include "mesh/precision.h"

#include <float.h>
#include <math.h>

// Numbers shorter than %g makes them are taken to be exact.
enum { FEWEST_ROUNDED_DIGITS = 6 };

void mesh_precision_observe(mesh_precision *seen, double coordinate, mesh_spelling spelling) {
    if (spelling.digits && spelling.decimals > 0) {
        seen->decimals_vary |= seen->decimals && seen->decimals != spelling.decimals;
        seen->decimals = spelling.decimals;
        seen->most_digits =
            spelling.digits > seen->most_digits ? spelling.digits : seen->most_digits;
    }
    const union {
        float value;
        uint32_t bits;
    } single = {(float)coordinate};
    const double distance = fabs(coordinate - single.value);
    if (distance > seen->float_distance * fabs(coordinate)) {
        seen->float_distance = distance / fabs(coordinate);
    }
    seen->float_bits |= single.bits;
}

double mesh_precision_estimate(const mesh_precision *seen) {
    const bool is_rounded = seen->most_digits >= FEWEST_ROUNDED_DIGITS;
    // With fixed decimals, a coordinate a hundredth of the largest has two digits fewer.
    const double digits =
        fmax(seen->most_digits - (seen->decimals_vary ? 0 : 2), FEWEST_ROUNDED_DIGITS);
    const double of_text = is_rounded ? 5 * pow(10, -digits) : 0;
    // Floats are printed with up to nine digits. Longer numbers are floats if they all lie on one,
    // and not just by being short in binary, as 0.5 is.
    const bool fills_floats = seen->float_bits & 0xF;
    const bool is_single = seen->declared_single || (is_rounded && digits <= FLT_DECIMAL_DIG) ||
                           (fills_floats && seen->float_distance <= of_text + DBL_EPSILON);
    return of_text + (is_single ? FLT_EPSILON : DBL_EPSILON) / 2;
}
