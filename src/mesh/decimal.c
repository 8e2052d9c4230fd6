#include "mesh/decimal.h"

#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_MANTISSA = 1100, LARGEST_EXPONENT = 100000, EXACT_DIGITS = 19, EXACT_POWER = 27 };

static const long double powers_of_ten[EXACT_POWER + 1] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

// digits 10^exponent by one operation on exact operands, where that is sure to round correctly.
static bool scale_exactly(uint64_t digits, int exponent, double *value) {
    const int size = abs(exponent);
    if (FLT_EVAL_METHOD == 0 && digits <= UINT64_C(1) << DBL_MANT_DIG && size <= 22) {
        const double power = (double)powers_of_ten[size];
        *value = exponent < 0 ? (double)digits / power : (double)digits * power;
        return true;
    }
    if (LDBL_MANT_DIG != 64 || size > EXACT_POWER) {
        return false;
    }
    const long double power = powers_of_ten[size];
    const long double wide = exponent < 0 ? digits / power : digits * power;
    *value = (double)wide;
    // Rounding twice errs only if the first result lies midway between two doubles.
    const long double mirrored = wide + (wide - *value);
    return wide == *value || mirrored != (double)mirrored;
}

// Without its decimal point, a number means the same to strtod in every locale.
static double convert_slowly(const char *mantissa, const char *end, int exponent) {
    char text[LONGEST_MANTISSA + 16];
    size_t length = 0;
    for (const char *at = mantissa; at < end; at++) {
        if (*at != '.') {
            text[length++] = *at;
        }
    }
    (void)snprintf(text + length, sizeof text - length, "e%d", exponent);
    return strtod(text, NULL);
}

static const char *parse_exponent(const char *text, int *exponent) {
    if (*text != 'e' && *text != 'E' && *text != 'd' && *text != 'D') {
        return text;
    }
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!mesh_is_digit(*at)) {
        return text;
    }
    int size = 0;
    for (; mesh_is_digit(*at); at++) {
        size = size < LARGEST_EXPONENT ? 10 * size + (*at - '0') : size;
    }
    *exponent += text[1] == '-' ? -size : size;
    return at;
}

static const char *parse_digits(const char *at, uint64_t *digits, int *significant) {
    for (; mesh_is_digit(*at) && *significant <= LONGEST_MANTISSA; at++) {
        *digits = 10 * *digits + (uint64_t)(*at - '0');
        *significant += *significant || *at != '0';
    }
    return at;
}

const char *mesh_parse_decimal(const char *text, double *value, mesh_spelling *spelling) {
    const char *mantissa = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    int significant = 0;
    const char *point = parse_digits(mantissa, &digits, &significant);
    const bool has_point = *point == '.';
    const char *end = has_point ? parse_digits(point + 1, &digits, &significant) : point;
    if (end - mantissa == has_point || end - mantissa > LONGEST_MANTISSA) {
        return NULL;
    }
    int exponent = -(int)(end - point - has_point);
    const char *after = parse_exponent(end, &exponent);
    if (significant > EXACT_DIGITS || !scale_exactly(digits, exponent, value)) {
        *value = convert_slowly(mantissa, end, exponent);
    }
    *value = *text == '-' ? -*value : *value;
    *spelling = (mesh_spelling){significant, -exponent};
    return after;
}
