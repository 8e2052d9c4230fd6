// Arrays that grow, in memory from the host's allocator.
#ifndef COLLISION_LIST_H
#define COLLISION_LIST_H

#include <condense/solver.h>
#include <stdbool.h>

typedef struct block block;

// Owns every array that was grown in it, so that they are released together.
typedef struct {
    solver_host host;
    block *newest;
    bool exhausted; // a request has failed
} pool;

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at;                                                                                  \
        int count, room;                                                                           \
    }

// These keep the contents, and return false when out of memory. Room that is new is zero.
#define RESERVE(pool, list, wanted)                                                                \
    ((size_t)(wanted) <= (size_t)(list).room ||                                                    \
     pool_grow(pool, &(list).at, &(list).room, wanted, sizeof *(list).at))
#define RESIZE(pool, list, wanted)                                                                 \
    (RESERVE(pool, list, wanted) && ((list).count = (int)(wanted), true))
#define APPEND(pool, list, ...)                                                                    \
    (RESERVE(pool, list, (size_t)(list).count + 1) &&                                              \
     ((list).at[(list).count] = (__VA_ARGS__), (list).count++, true))

// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared here
#define EACH(type, item, list)                                                                     \
    for (type *item = (list).at, *item##_end = item ? item + (list).count : item;                  \
         item < item##_end; item++)
// NOLINTEND(bugprone-macro-parentheses)

bool pool_grow(pool *p, void *array_address, int *room, size_t wanted, size_t size);
// The pool may lie in one of its own arrays.
void pool_release(pool p);

#endif
