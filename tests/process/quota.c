// Quotas, in folders laid out as /proc and /sys are.
#include "base/quota.h"
#include "core/check.h"
#include "process/suites.h"
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { PROCESSORS = 16 };

#define DISK "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define UNIFIED(top, point) "30 22 0:26 " top " " point " rw shared:4 - cgroup2 cgroup2 rw\n"
#define LEGACY(top, names) "31 22 0:27 " top " /cg/" names " rw - cgroup cgroup rw," names "\n"

static const struct {
    const char *name;
    int expected;
    const char *groups, *mounts, *files[8]; // a path, then its text
} CASES[] = {
    {"no files", PROCESSORS, NULL, NULL, {NULL}},
    {"no quota", PROCESSORS, "0::/\n", DISK UNIFIED("/", "/cg"), {"cg/cpu.max", "max 100000\n"}},
    {"a container", 2, "0::/\n", DISK UNIFIED("/", "/cg"), {"cg/cpu.max", "200000 100000\n"}},
    {"a fraction", 3, "0::/\n", UNIFIED("/", "/cg"), {"cg/cpu.max", "125000 50000\n"}},
    {"under one", 1, "0::/\n", UNIFIED("/", "/cg"), {"cg/cpu.max", "1000 100000\n"}},
    {"over all",
     PROCESSORS,
     "0::/\n",
     UNIFIED("/", "/cg"),
     {"cg/cpu.max", "17592186044415 1000\n"}},
    {"an ancestor",
     3,
     "0::/a/b/c\n",
     UNIFIED("/", "/cg"),
     {"cg/a/cpu.max", "300000 100000\n", "cg/a/b/c/cpu.max", "800000 100000\n",
      "cg/a/sibling/cpu.max", "100000 100000\n", "cpu.max", "100000 100000\n"}},
    {"odd names",
     4,
     "0::/my pod/cri:7\n",
     UNIFIED("/my\\040pod", "/c\\040g"),
     {"c g/cri:7/cpu.max", "400000 100000\n"}},
    {"another group's mount",
     PROCESSORS,
     "0::/job12\n",
     UNIFIED("/job1", "/cg"),
     {"cg/cpu.max", "100000 100000\n", "cg2/cpu.max", "100000 100000\n"}},
    {"outside the namespace",
     PROCESSORS,
     "0::/../other\n",
     UNIFIED("/", "/cg"),
     {"cg/cpu.max", "100000 100000\n"}},
    {"version 1 in Docker",
     5,
     "3:cpuset:/x\n2:cpu,cpuacct:/docker/ab\n",
     LEGACY("/", "cpuset") LEGACY("/docker/ab", "cpu,cpuacct"),
     {"cg/cpu,cpuacct/cpu.cfs_quota_us", "250000\n", "cg/cpu,cpuacct/cpu.cfs_period_us",
      "50000\n"}},
    {"both versions",
     6,
     "0::/u\n1:cpu:/a/b\n",
     UNIFIED("/", "/cg/unified") LEGACY("/", "cpu"),
     {"cg/cpu/a/b/cpu.cfs_quota_us", "-1\n", "cg/cpu/a/b/cpu.cfs_period_us", "100000\n",
      "cg/cpu/a/cpu.cfs_quota_us", "600000\n", "cg/cpu/a/cpu.cfs_period_us", "100000\n"}},
    {"no period", PROCESSORS, "0::/\n", UNIFIED("/", "/cg"), {"cg/cpu.max", "100000"}},
    {"broken lines",
     2,
     "\n7\n1:cpu\n0::/\n",
     "\n - cgroup\n - cgroup2 \n" UNIFIED("/", "/cg"),
     {"cg/cpu.max", "200000 100000\n"}},
};

static void put(const char *root, const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int discard(const char *path, const struct stat *facts, int kind, struct FTW *depth) {
    (void)facts, (void)kind, (void)depth;
    return remove(path);
}

static void least_quota_on_the_path_limits_the_threads(void) {
    for (int k = 0; k < COUNT(CASES); k++) {
        char root[] = P_tmpdir "/condense-quota-XXXXXX";
        assert_non_null(mkdtemp(root));
        describe("%s", CASES[k].name);
        if (CASES[k].groups) {
            put(root, "proc/self/cgroup", CASES[k].groups);
            put(root, "proc/self/mountinfo", CASES[k].mounts);
        }
        for (int f = 0; f < COUNT(CASES[k].files) && CASES[k].files[f]; f += 2) {
            put(root, CASES[k].files[f], CASES[k].files[f + 1]);
        }
        expect_equal(quota_limit(root, PROCESSORS), CASES[k].expected);
        expect_equal(nftw(root, discard, 8, FTW_DEPTH | FTW_PHYS), 0);
    }
}

static void least_limit_on_the_path_bounds_the_memory(void) {
    char root[] = P_tmpdir "/condense-quota-XXXXXX";
    assert_non_null(mkdtemp(root));
    put(root, "proc/self/cgroup", "2:cpu:/a\n1:memory:/job/step\n0::/u\n");
    put(root, "proc/self/mountinfo", UNIFIED("/", "/cg/unified") LEGACY("/", "memory"));
    put(root, "cg/unified/u/memory.max", "max\n");
    put(root, "cg/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    expect_equal(quota_limit_memory(root, 64e9), 64e9);
    put(root, "cg/memory/job/memory.limit_in_bytes", "8000000000\n");
    expect_equal(quota_limit_memory(root, 64e9), 8e9);
    put(root, "cg/unified/u/memory.max", "5000000000\n");
    expect_equal(quota_limit_memory(root, 64e9), 5e9);
    expect_equal(nftw(root, discard, 8, FTW_DEPTH | FTW_PHYS), 0);
}

int run_quota_tests(void) {
    const struct CMUnitTest tests[] = {TEST(least_quota_on_the_path_limits_the_threads),
                                       TEST(least_limit_on_the_path_bounds_the_memory)};
    return cmocka_run_group_tests_name("quota", tests, NULL, NULL);
}
