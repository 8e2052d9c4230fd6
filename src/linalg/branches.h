// The tree of supernodes, cut into pieces for threads: whole subtrees below, and single supernodes
// in the trunk above them.
#ifndef LINALG_BRANCHES_H
#define LINALG_BRANCHES_H

#include "linalg/symbolic.h"
#include <stdatomic.h>

typedef struct {
    int first, last;                       // supernodes
    int parent, first_child, next_sibling; // branches, or -1
    bool trunk;
    double work;
    double home; // from 0 to 1: where its vertices lie in their order, weighted by work
} branch;

typedef struct {
    buffer memory;
    int count;
    double work;
    branch *list; // children before parents
    // Orders that start the longest chains of work first.
    int *upward, *downward;
    atomic_uchar *progress; // of each, during branches_traverse
} branches;

// No subtree has more than 1 / `pieces` of the work, which is that of a solve or of `factoring`.
// Replaces `out`, which may be all zero.
bool branches_cut(context *ctx, const symbolic *s, int pieces, bool factoring, branches *out);

double branches_supernode_work(const supernode *node, bool factoring);

typedef void branch_job(void *data, int branch_index, bool upward, int worker);

// Visits each branch after its children, and then again after its parent. A thread prefers the
// branches whose vertices it also gets in other loops, so that their data stays in its cache.
void branches_traverse(context *ctx, const branches *tree, branch_job *job, void *data);

#endif
