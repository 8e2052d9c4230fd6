// The share of the processors' time that control groups allow this process, as in a container.
#ifndef BASE_QUOTA_H
#define BASE_QUOTA_H

// The least of `processors` and each quota, rounded up, of the process's group and its ancestors.
// `root` goes before every path, and is "" outside tests.
int quota_limit(const char *root, int processors);

#endif
