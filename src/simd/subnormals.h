#ifndef SIMD_SUBNORMALS_H
#define SIMD_SUBNORMALS_H

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

// The far entries of a factor underflow, and some processors take very long over subnormals. The
// second function undoes the first.
static inline unsigned floats_flush_subnormals(void) {
#if defined(__x86_64__)
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON | _MM_MASK_MASK);
    return mode;
#else
    return 0;
#endif
}

static inline void floats_restore_mode(unsigned mode) {
#if defined(__x86_64__)
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}

#endif
