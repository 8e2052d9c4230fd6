#include "base/thread.h"

#include <signal.h>

bool thread_start(pthread_t *thread, const cpu_set_t *processors, thread_body *body, void *data) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (processors) {
        pthread_attr_setaffinity_np(&attributes, sizeof *processors, processors);
    }
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const bool started = pthread_create(thread, &attributes, body, data) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool thread_run(const cpu_set_t *processors, thread_body *body, void *data) {
    pthread_t thread;
    if (!thread_start(&thread, processors, body, data)) {
        return false;
    }
    pthread_join(thread, NULL);
    return true;
}

size_t thread_stack_bytes(void) {
    size_t bytes = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}
