#include "collision/list.h"

#include "abi/host.h"

#include <limits.h>

enum { ALIGNMENT = 64 };

// Lies before each array.
struct block {
    _Alignas(ALIGNMENT) block *older;
    block *newer;
};

static void unlink_block(pool *p, const block *b) {
    if (b->older) {
        b->older->newer = b->newer;
    }
    *(b->newer ? &b->newer->older : &p->newest) = b->older;
}

bool pool_grow(pool *p, void *array_address, int *room, size_t wanted, size_t size) {
    const size_t count = wanted + (size_t)*room / 2;
    const size_t bytes = sizeof(block) + count * size;
    block *made = wanted <= INT_MAX / 2 ? abi_allocate(&p->host, bytes, ALIGNMENT) : NULL;
    if (!made) {
        p->exhausted = true;
        return false;
    }
    block *old, *array = made + 1;
    memcpy(&old, array_address, sizeof(void *));
    if (old) {
        memcpy(array, old, *room * size);
        unlink_block(p, old - 1);
        abi_release(&p->host, old - 1);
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
        abi_release(&p.host, p.newest);
        p.newest = older;
    }
}
