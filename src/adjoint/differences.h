// Central differences of a batch's gradient. Nothing tells the scale on which an element feels one
// of its inputs, so each lane changes its step until it has good slopes, or they stop improving.
#ifndef ADJOINT_DIFFERENCES_H
#define ADJOINT_DIFFERENCES_H

#include "adjoint/batches.h"

// Sets `slopes`. Each lane begins with its `step`, which may grow to `longest`.
bool batch_difference(batch_walk *walk, batch_input varied);

#endif
