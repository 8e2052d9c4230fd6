#include "collision/handle.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(condense_collision *c, solver_error error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(c->message, sizeof c->message, format, arguments);
    va_end(arguments);
    c->error = error;
    return false;
}

solver_error outcome(condense_collision *c, bool ok) {
    if (c->pool.exhausted) {
        c->pool.exhausted = false;
        fail(c, SOLVER_NO_MEMORY, "out of memory for collisions");
    }
    return ok ? SOLVER_OK : c->error;
}
