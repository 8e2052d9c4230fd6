#include "process/sweep.h"

#include "core/check.h"

bool sweep_try(launch how, long limit, const char *answer) {
    how.limit = limit;
    const outcome found = child_run(&how);
    const bool refused = found.status == 3 && strstr(found.printed, "no memory");
    const bool succeeded = found.status == 0 && (!answer || strcmp(found.printed, answer) == 0);
    if (!refused && !succeeded) {
        fail_msg("\"%s\" under ulimit -%c %ld gave status %d and:\n%s", how.arguments,
                 how.resource == RLIMIT_AS ? 'v' : 'd', limit, found.status, found.printed);
    }
    return succeeded;
}

void sweep(launch how, long least, long enough, const char *answer) {
    describe("%s", how.arguments);
    expect(sweep_try(how, enough, answer));
    for (long above = 64; least + above < enough; above *= 2) {
        sweep_try(how, least + above, answer);
    }
    while (enough - least > 32) {
        const long middle = (least + enough) / 2;
        if (sweep_try(how, middle, answer)) {
            enough = middle;
        } else {
            least = middle;
        }
    }
}
