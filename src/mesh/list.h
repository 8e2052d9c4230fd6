// Arrays that grow as a file is read, so that memory follows what it holds, never what it claims.
#ifndef MESH_LIST_H
#define MESH_LIST_H

#include <stdbool.h>
#include <stddef.h>

// All zeros is an empty list; free(items) releases it.
typedef struct {
    void *items;
    int count, capacity;
} mesh_list;

bool mesh_list_grow(mesh_list *list, size_t item_size);

// Returns a new last item, not initialised, or NULL when out of memory.
static inline void *mesh_list_add(mesh_list *list, size_t item_size) {
    if (list->count == list->capacity && !mesh_list_grow(list, item_size)) {
        return NULL;
    }
    return (char *)list->items + item_size * list->count++;
}

// Returns false when out of memory.
bool mesh_list_add_int(mesh_list *list, int value);

// Sorts a list of ints and removes its repeats.
void mesh_list_make_set(mesh_list *list);
bool mesh_set_holds(const int *ascending, int count, int value);

// A zeroed array, which is NULL only when out of memory, also for a count of 0.
void *mesh_allocate(size_t count, size_t item_size);
// As realloc, and likewise.
void *mesh_resize(void *items, size_t count, size_t item_size);

#endif
