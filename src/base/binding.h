// Under OMP_PROC_BIND and its like, an OpenMP runtime binds the first thread to one "place", and
// every later thread inherits that. CHOLMOD brings such a runtime into each host.
#ifndef BASE_BINDING_H
#define BASE_BINDING_H

#include <sched.h>

// If the host's own OpenMP has bound the calling thread, fills `given` with the processors that the
// process had before, and returns it. Otherwise returns NULL.
const cpu_set_t *binding_given_processors(cpu_set_t *given);

#endif
