#include "base/quota.h"

#include "base/context.h"
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Version 1 has a hierarchy for each set of controllers, and version 2 has one for all. A system
// may mount both.
enum { VERSION_1, VERSION_2, VERSIONS };

typedef struct {
    const char *name;
    double (*read)(const char *folder, int version); // a group's limit; not positive for none
} controller;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_MAX ? fopen(path, "re") : NULL;
}

static bool lists(char *names, const controller *wanted) {
    for (const char *name; (name = strsep(&names, ",\n"));) {
        if (strcmp(name, wanted->name) == 0) {
            return true;
        }
    }
    return false;
}

long long quota_read_number(const char *folder, const char *name, int column) {
    char line[160] = "", *next = line;
    FILE *file = open_in(folder, name);
    if (!file) {
        return 0;
    }
    long long number = 0;
    if (fgets(line, sizeof line, file)) {
        for (int k = 0; k <= column; k++) {
            number = strtoll(next, &next, 10);
        }
    }
    fclose(file);
    return number;
}

static double read_processors(const char *folder, int version) {
    const bool old = version == VERSION_1;
    const long long quota = quota_read_number(folder, old ? "cpu.cfs_quota_us" : "cpu.max", 0);
    if (quota <= 0) {
        return 0;
    }
    const long long period = quota_read_number(folder, old ? "cpu.cfs_period_us" : "cpu.max", !old);
    return period > 0 ? ceil((double)quota / (double)period) : 0;
}

static double read_memory(const char *folder, int version) {
    const char *name = version == VERSION_1 ? "memory.limit_in_bytes" : "memory.max";
    return (double)quota_read_number(folder, name, 0);
}

// Each line is "number:controllers:group".
static void find_groups(const char *root, const controller *wanted, char *groups[VERSIONS]) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file) {
        return;
    }
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        const int version = group && *controllers ? VERSION_1 : VERSION_2;
        if (group && !groups[version] && (version == VERSION_2 || lists(controllers, wanted))) {
            groups[version] = strndup(group, strcspn(group, "\n"));
        }
    }
    free(line);
    fclose(file);
}

// The kernel writes a space in a mount's path as \040.
static char *unescape(char *path) {
    for (char *at = path; (at = strchr(at, '\\')) && strspn(at + 1, "01234567") >= 3; at++) {
        *at = (char)(64 * (at[1] - '0') + 8 * (at[2] - '0') + at[3] - '0');
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
    return path;
}

// The part of `group` below `top`, or NULL if it lies elsewhere.
static const char *path_below(const char *top, const char *group) {
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, length) != 0 || strncmp(group + length, "/../", 4) == 0) {
        return NULL;
    }
    return group[length] == '/' || group[length] == '\0' ? group + length : NULL;
}

// A line is "number parent device top mount-point ... - type source options", where `top` is the
// group that the mount point shows.
static double limit_by_mount(const char *root, const controller *wanted, char *line,
                             char *const groups[VERSIONS], double most) {
    char *rest = strstr(line, " - cgroup");
    if (!rest) {
        return most;
    }
    const int version = strncmp(rest, " - cgroup2 ", 11) == 0 ? VERSION_2 : VERSION_1;
    if (!groups[version] || (version == VERSION_1 && !lists(strrchr(rest, ' ') + 1, wanted))) {
        return most;
    }
    char *fields[5];
    for (int k = 0; k < 5; k++) {
        fields[k] = strsep(&line, " ");
    }
    const char *below = fields[4] ? path_below(unescape(fields[3]), groups[version]) : NULL;
    char folder[PATH_MAX];
    if (!below ||
        snprintf(folder, sizeof folder, "%s%s%s", root, unescape(fields[4]), below) >= PATH_MAX) {
        return most;
    }
    const char *mount_end = folder + strlen(folder) - strlen(below);
    for (char *end = strchr(folder, '\0'); end && end >= mount_end; end = strrchr(folder, '/')) {
        *end = '\0';
        const double own = wanted->read(folder, version);
        most = own > 0 ? MIN(most, own) : most;
    }
    return most;
}

static double limit(const char *root, const controller *wanted, double most) {
    FILE *mounts = most > 1 ? open_in(root, "proc/self/mountinfo") : NULL;
    if (!mounts) {
        return most;
    }
    char *groups[VERSIONS] = {NULL}, *line = NULL;
    find_groups(root, wanted, groups);
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
        most = limit_by_mount(root, wanted, line, groups, most);
    }
    free(line);
    free(groups[VERSION_1]);
    free(groups[VERSION_2]);
    fclose(mounts);
    return most;
}

int quota_limit(const char *root, int processors) {
    return (int)limit(root, &(controller){"cpu", read_processors}, processors);
}

double quota_limit_memory(const char *root, double bytes) {
    return limit(root, &(controller){"memory", read_memory}, bytes);
}
