// A scripted operation on the organ, at 60 frames a second.
#ifndef SURGERY_OPERATION_H
#define SURGERY_OPERATION_H

#include "organ.h"

enum {
    OPERATION_PHASES = 5,
    PHASE_FRAMES = 90,
    OPERATION_FRAMES = OPERATION_PHASES * PHASE_FRAMES
};

typedef struct {
    organ body;
    int frame;
    double probe[3], poked[3]; // the centre of its tip, and where it first touches
    int held_count;            // vertices in the forceps
    int cut_count;             // vertices that the blade has split
} operation;

typedef struct {
    double seconds; // of the tools' edits and the step
    solver_stats stats;
} operation_frame;

typedef struct {
    double mean_seconds, worst_seconds;
    int iterations, most_iterations, factorizations, converged;
} operation_summary;

extern const int OPERATION_CELLS[3]; // for 14,700 tets
extern const solver_options OPERATION_OPTIONS;

// After a failure of either, `body.error` has the cause. End with organ_destroy.
bool operation_start(operation *op, const int cells[3], const solver_options *options);
bool operation_advance(operation *op, operation_frame *frame);

const char *operation_phase_name(int phase);
operation_summary operation_summarize(const operation_frame *frames, int count);

#endif
