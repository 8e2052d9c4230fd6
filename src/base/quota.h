// The processors' time and the memory that control groups allow this process, as in a container.
#ifndef BASE_QUOTA_H
#define BASE_QUOTA_H

// The least of `processors` and each quota, rounded up, of the process's group and its ancestors.
// `root` goes before every path, and is "" outside tests.
int quota_limit(const char *root, int processors);
// The same for bytes of memory.
double quota_limit_memory(const char *root, double bytes);

// From a file's first line. Zero where the file is missing or has a word there, such as "max".
long long quota_read_number(const char *folder, const char *name, int column);

#endif
