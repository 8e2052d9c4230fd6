// What the driver's files offer each other. A stage's `propose` either proposes a move or hands
// over to another stage, and its `take` follows each move that it has proposed.
#ifndef DRIVER_STAGES_H
#define DRIVER_STAGES_H

#include "driver/engine.h"

// start.c
bool guess_propose(engine *e);
bool guess_take(engine *e, double fraction);
bool carry_propose(engine *e);
bool carry_take(engine *e, double fraction);
bool relax_propose(engine *e);
bool relax_take(engine *e, double fraction);

// stopping.c
bool iterate_propose(engine *e);
bool iterate_take(engine *e, double fraction);

// saddle.c. The first sets `found` if `now` is a saddle, and leaves a way down in `direction`.
bool saddle_find(engine *e, bool *found);
bool escape_propose(engine *e);
bool escape_take(engine *e, double fraction);

// search.c: one iteration, which is over once the search is no longer `under_way`.
bool search_propose(engine *e);
bool search_take(engine *e, double fraction);
// Whether a change of the terms, which has left the residual as it is now, calls for a new
// direction.
bool search_redirects(engine *e, double norm_before);

// accuracy.c. Sets `met` if `now` meets the stopping rule. `exhausted` says that iterating gains no
// more.
bool accuracy_judge(engine *e, bool exhausted, bool *met);

#endif
