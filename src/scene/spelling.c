#include "scene/spelling.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

// Insertions, deletions, substitutions and swaps of neighbours, in any letter case.
static int edit_distance(const char *a, const char *b) {
    enum { LONGEST = 40 };
    const int rows = (int)strnlen(a, LONGEST), columns = (int)strnlen(b, LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            int best =
                (int)fmin(cost[i - 1][j - 1] + !same, fmin(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = (int)fmin(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *spelling_nearest(const char *name, const char *const *names) {
    const char *nearest = NULL;
    double least = 0.55; // of the longer name's letters
    for (; *names; names++) {
        double share = edit_distance(name, *names) / fmax(strlen(name), strlen(*names));
        if (*name && (strcasestr(name, *names) || strcasestr(*names, name))) {
            share /= 2; // "youngs_modulus" for "young"
        }
        if (share < least) {
            least = share;
            nearest = *names;
        }
    }
    return nearest;
}
