// How much more memory this process could have. Linux promises more than it has and kills the
// process that uses it, so a large request is held against this beforehand.
#ifndef BASE_SPARE_H
#define BASE_SPARE_H

// Other processes' memory is not counted, since it may be gone a moment later.
typedef struct {
    double of_machine; // with its swap, or of the control group
    double of_process; // under its limits on address space and data
} spare_bytes;

spare_bytes spare_measure(void);

#endif
