#include "mesh/list.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

bool mesh_list_grow(mesh_list *list, size_t item_size) {
    const int capacity = list->capacity < INT_MAX / 2 - 8 ? 2 * list->capacity + 8 : INT_MAX;
    if (capacity == list->capacity || (size_t)capacity > SIZE_MAX / item_size) {
        return false;
    }
    void *items = realloc(list->items, item_size * capacity);
    if (!items) {
        return false;
    }
    list->items = items;
    list->capacity = capacity;
    return true;
}

bool mesh_list_add_int(mesh_list *list, int value) {
    int *item = mesh_list_add(list, sizeof *item);
    if (item) {
        *item = value;
    }
    return item != NULL;
}

static int compare_ints(const void *left, const void *right) {
    const int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

void mesh_list_make_set(mesh_list *list) {
    int *items = list->items;
    int kept = 1;
    while (kept < list->count && items[kept - 1] < items[kept]) {
        kept++;
    }
    if (kept >= list->count) {
        return;
    }
    qsort(items, list->count, sizeof *items, compare_ints);
    kept = 1;
    for (int i = 1; i < list->count; i++) {
        if (items[i] != items[kept - 1]) {
            items[kept++] = items[i];
        }
    }
    list->count = kept;
}

bool mesh_set_holds(const int *ascending, int count, int value) {
    return count && bsearch(&value, ascending, count, sizeof value, compare_ints);
}

void *mesh_resize(void *items, size_t count, size_t item_size) {
    return count <= SIZE_MAX / item_size ? realloc(items, (count ? count : 1) * item_size) : NULL;
}

void *mesh_allocate(size_t count, size_t item_size) { return calloc(count ? count : 1, item_size); }
