// A surgical simulator's loop: an organ is poked, dragged, released, burnt stiff and cut, all on
// one live solver. operation.c has the edits.
#include "operation.h"

#include <stdio.h>

static void report(const char *name, const operation_frame *frames, int count) {
    const operation_summary sum = operation_summarize(frames, count);
    printf("%-8s mean %6.2f ms, worst %6.2f ms, converged in %d of %d frames\n", name,
           1e3 * sum.mean_seconds, 1e3 * sum.worst_seconds, sum.converged, count);
}

int main(void) {
    static operation_frame frames[OPERATION_FRAMES];
    operation op;
    bool ok = operation_start(&op, OPERATION_CELLS, &OPERATION_OPTIONS);
    for (int phase = 0; ok && phase < OPERATION_PHASES; phase++) {
        operation_frame *own = frames + phase * PHASE_FRAMES;
        for (int k = 0; ok && k < PHASE_FRAMES; k++) {
            ok = operation_advance(&op, &own[k]); // a simulator would now draw op.body.x
        }
        if (ok) {
            report(operation_phase_name(phase), own, PHASE_FRAMES);
        }
    }
    if (ok) {
        report("all", frames, OPERATION_FRAMES);
        printf("tets: %d\nvertices split: %d\n", op.body.mesh->element_count, op.cut_count);
    } else {
        puts(op.body.error);
    }
    organ_destroy(&op.body);
    return !ok;
}
