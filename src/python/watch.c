#include "python/watch.h"
#include "scene/simulation.h"

static const double POLL_SECONDS = 0.1; // a person takes this for at once

int python_watch_iteration(void *user, const solver_stats *stats, const double *x) {
    (void)stats, (void)x;
    python_watch *watch = user;
    const double now = scene_clock();
    if (now < watch->next) {
        return 0;
    }
    watch->next = now + POLL_SECONDS;
    return watch->poll();
}
