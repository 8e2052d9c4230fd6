#include "collision/list.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

// Lies before each array.
struct block {
    _Alignas(ALIGNMENT) block *older;
    block *newer;
};

static void release(const solver_host *host, block *b) {
    if (host->release) {
        host->release(host->user, b);
    } else {
        free(b);
    }
}

static void unlink_block(pool *p, const block *b) {
    if (b->older) {
        b->older->newer = b->newer;
    }
    *(b->newer ? &b->newer->older : &p->newest) = b->older;
}

bool pool_grow(pool *p, void *array_address, int *room, size_t wanted, size_t size) {
    const size_t count = wanted + (size_t)*room / 2;
    const size_t bytes = (count * size + 2 * sizeof(block) - 1) / ALIGNMENT * ALIGNMENT;
    block *made = NULL;
    if (wanted <= INT_MAX / 2) {
        made = p->host.allocate ? p->host.allocate(p->host.user, bytes, ALIGNMENT)
                                : aligned_alloc(ALIGNMENT, bytes);
    }
    if (!made) {
        p->exhausted = true;
        return false;
    }
    memset(made, 0, bytes);
    block *old, *array = made + 1;
    memcpy(&old, array_address, sizeof(void *));
    if (old) {
        memcpy(array, old, *room * size);
        unlink_block(p, old - 1);
        release(&p->host, old - 1);
    }
    made->older = p->newest;
    if (p->newest) {
        p->newest->newer = made;
    }
    p->newest = made;
    memcpy(array_address, &array, sizeof(void *));
    *room = (int)count;
    return true;
}

void pool_release(pool p) {
    while (p.newest) {
        block *older = p.newest->older;
        release(&p.host, p.newest);
        p.newest = older;
    }
}
