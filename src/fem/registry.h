// Where each solid element is, and which elements each vertex and each material has. With these, an
// edit need not look at the rest of the body. Only attaching makes one.
#ifndef FEM_REGISTRY_H
#define FEM_REGISTRY_H

#include "fem/form.h"
#include "fem/part.h"

typedef struct {
    fem_part *part; // NULL for none
    int row;
} fem_seat;

typedef struct {
    fem_seat seats[FEM_ROLE_COUNT];
    int first_link, node_count;
    size_t named_by; // the latest edit that chose it
} fem_record;

// Each element has a run of links: one for its material, then one for each node. Link 0 stands for
// none.
typedef struct {
    int next, previous;
    int element, vertex;
    double volume; // that is lumped at the vertex
} fem_link;

struct fem_registry {
    fem_record *records;
    fem_link *links;
    int link_count;
    int *first_at_vertex, *first_of_material;
    size_t edit_count;

    // The vertices whose elements have changed since their lumps were summed.
    int stale_count;
    int *stale;
    bool *is_stale;
    int *chosen; // scratch
};

typedef struct {
    int vertices, elements, materials;
    size_t nodes; // of those elements
} fem_growth;

// With the handle's elements entered. After a failure there is none.
bool fem_registry_create(condense_fem *fem);
void fem_registry_destroy(condense_fem *fem);
// Room for that many more than the handle has, if it has a registry.
bool fem_registry_reserve(condense_fem *fem, fem_growth more);

// Enters the elements of new parts, which have been lumped.
void fem_registry_enter_parts(condense_fem *fem, int first);
// Changes an element, or adds the next one. The material may be FEM_REMOVED. Seats are the
// caller's.
void fem_registry_set(condense_fem *fem, const fem_cell *cell);
// Brings the lumps up to date with those changes.
void fem_registry_relump(condense_fem *fem);

// The elements that have a material, valid until the next call. NULL for lack of memory.
const int *fem_registry_list(condense_fem *fem, int material, int *count);

#endif
