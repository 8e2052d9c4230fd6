// The library's threads. They take no signals, which belong to the host's.
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

typedef void *thread_body(void *data);

// With NULL for `processors`, it has those of the caller.
bool thread_start(pthread_t *thread, const cpu_set_t *processors, thread_body *body, void *data);
// The same, and waits for its end.
bool thread_run(const cpu_set_t *processors, thread_body *body, void *data);

size_t thread_stack_bytes(void);

#endif
