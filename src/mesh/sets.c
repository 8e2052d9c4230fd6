// Turns labels into the groups and vertex sets of a mesh.
#include "mesh/builder.h"
#include "mesh/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    mesh_builder *builder;
    condense_mesh *mesh;
    const int *element_of_cell;
    int turn;    // counts the labels as they are sorted
    int *takers; // for each vertex, the last turn that took it, so that repeats need no sorting
    int *twins;  // of the elements' faces, once a label needs them
} set_maker;

static mesh_label *label_at(const set_maker *maker, int index) {
    return (mesh_label *)maker->builder->labels.items + index;
}

static void take_vertex(set_maker *maker, int label, int vertex) {
    if (maker->takers[vertex] != maker->turn) {
        maker->takers[vertex] = maker->turn;
        mesh_add_int(maker->builder, &label_at(maker, label)->vertices, vertex);
    }
}

static void take_corners(set_maker *maker, int label, int cell) {
    const int *corners = ((const mesh_cell *)maker->builder->cells.items)[cell].corners;
    for (int k = 0; k < MESH_MOST_CORNERS; k++) {
        take_vertex(maker, label, corners[k]);
    }
}

static bool pair_faces(set_maker *maker) {
    if (!maker->twins) {
        const size_t faces = (size_t)maker->mesh->corners * maker->mesh->element_count;
        maker->twins = mesh_scratch(maker->builder, faces * sizeof(int));
        signed char *signs = mesh_scratch(maker->builder, faces);
        mesh_check_memory(&maker->builder->in,
                          signs && mesh_pair_faces(maker->mesh, maker->twins, signs));
    }
    return mesh_ok(&maker->builder->in);
}

static void take_free_faces(set_maker *maker, int label) {
    const mesh_list cells = label_at(maker, label)->skin;
    const int corners = maker->mesh->corners;
    for (int i = 0; i < cells.count && pair_faces(maker); i++) {
        const int cell = ((const int *)cells.items)[i], element = maker->element_of_cell[cell];
        if (element < 0) {
            take_corners(maker, label, cell);
            continue;
        }
        for (int face = corners * element; face < corners * (element + 1); face++) {
            int vertices[3];
            mesh_face_vertices(maker->mesh, face, vertices);
            for (int k = 0; k < corners - 1 && maker->twins[face] == MESH_OPEN_FACE; k++) {
                take_vertex(maker, label, vertices[k]);
            }
        }
    }
}

// Leaves the label's elements in its `cells`, and gives the corners of the others to `heir`.
static void sort_cells(set_maker *maker, int label, int heir) {
    mesh_list *cells = &label_at(maker, label)->cells;
    int *members = cells->items, kept = 0;
    for (int i = 0; i < cells->count; i++) {
        if (maker->element_of_cell[members[i]] >= 0) {
            members[kept++] = maker->element_of_cell[members[i]];
        } else {
            take_corners(maker, heir, members[i]);
        }
    }
    cells->count = kept;
    mesh_list_make_set(cells);
}

// Mid-side nodes are left out, since a force on them would be lost.
static void sort_vertices(const mesh_builder *builder, mesh_list *list) {
    const bool *midside = builder->midside.items;
    int *vertices = list->items, kept = 0;
    for (int i = 0; i < list->count; i++) {
        vertices[kept] = vertices[i];
        kept += vertices[i] >= builder->midside.count || !midside[vertices[i]];
    }
    list->count = kept;
    mesh_list_make_set(list);
}

// Where the file lists vertices under a name, faces and edges of that name make a set of their own,
// unless it would be the same.
static void set_cells_apart(set_maker *maker, int index) {
    mesh_builder *builder = maker->builder;
    const char *name = label_at(maker, index)->name;
    mesh_label *apart = mesh_add_derived_label(
        builder, mesh_join(builder, mesh_word_of(name), mesh_word_of(" (elements)")));
    if (!apart) {
        return;
    }
    maker->turn++;
    sort_cells(maker, index, builder->labels.count - 1);
    sort_vertices(builder, &apart->vertices);
    const mesh_list listed = label_at(maker, index)->vertices;
    if (!apart->vertices.count ||
        (apart->vertices.count == listed.count &&
         memcmp(apart->vertices.items, listed.items, listed.count * sizeof(int)) == 0)) {
        free(apart->vertices.items);
        builder->labels.count--;
    }
}

static void sort_members(set_maker *maker, int index) {
    mesh_label *label = label_at(maker, index);
    maker->turn++;
    take_free_faces(maker, index);
    if (label->vertices.count && label->cells.count) {
        sort_vertices(maker->builder, &label->vertices);
        set_cells_apart(maker, index);
    } else {
        sort_cells(maker, index, index);
        sort_vertices(maker->builder, &label->vertices);
    }
}

// ---- Names ----

static const char *name_by_number(mesh_builder *builder, const mesh_label *label) {
    static const char *const kinds[] = {"vertices", "point", "curve", "surface"};
    char name[32];
    (void)snprintf(name, sizeof name, "%s %d", kinds[label->dimension - MESH_ON_VERTICES],
                   label->number);
    return mesh_join(builder, mesh_word_of(name), mesh_word_of(""));
}

// Each dimension has numbers of its own. The highest keeps a shared number for look-ups, so the
// others need names.
static bool is_shadowed(const mesh_builder *builder, const mesh_label *label) {
    for (int dimension = label->dimension + 1; dimension < builder->dimension; dimension++) {
        const mesh_label *other = mesh_find_numbered_label(builder, dimension, label->number);
        if (other && other->vertices.count) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const char *name;
    int label;
} named_set;

static int compare_names(const void *left, const void *right) {
    return strcmp(((const named_set *)left)->name, ((const named_set *)right)->name);
}

static void unite(set_maker *maker, const named_set *parts, int count) {
    mesh_builder *builder = maker->builder;
    mesh_label *whole = mesh_add_derived_label(builder, parts->name);
    if (!whole) {
        return;
    }
    whole->number = -1; // which no physical group has
    for (int i = 0; i < count; i++) {
        mesh_label *part = label_at(maker, parts[i].label);
        mesh_add_ints(builder, &whole->vertices, &part->vertices);
        part->name = name_by_number(builder, part);
    }
    mesh_list_make_set(&whole->vertices);
}

// Gmsh may give one name to a surface, a curve and a point. It then means all of them.
static void unite_namesakes(set_maker *maker) {
    const int label_count = maker->builder->labels.count;
    named_set *sets = mesh_scratch(maker->builder, label_count * sizeof *sets);
    if (!sets) {
        return;
    }
    int count = 0;
    for (int i = 0; i < label_count; i++) {
        const mesh_label *label = label_at(maker, i);
        if (label->dimension >= 0 && label->name && *label->name && label->vertices.count) {
            sets[count++] = (named_set){label->name, i};
        }
    }
    qsort(sets, count, sizeof *sets, compare_names);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && compare_names(sets + first, sets + end) == 0) {
            end++;
        }
        if (end - first > 1) {
            unite(maker, sets + first, end - first);
        }
    }
}

// ---- Sets ----

// Takes the members, but leaves their count in place.
static void add_set(mesh_builder *builder, const mesh_label *label, mesh_list *members,
                    condense_mesh_set *sets, int *set_count) {
    const char *name = label->name;
    if (!name) {
        name = is_shadowed(builder, label) ? name_by_number(builder, label) : "";
    }
    const bool has_number = label->dimension > MESH_NAMED || label->number;
    condense_mesh_set *set = sets + (*set_count)++;
    *set = (condense_mesh_set){.name = strdup(name),
                               .number = has_number ? label->number : *set_count,
                               .count = members->count,
                               .members = members->items};
    members->items = NULL;
    mesh_check_memory(&builder->in, set->name);
}

// Formats that give every cell a number use 0 for none.
static bool is_unmarked(const mesh_label *label) { return !label->name && label->number == 0; }

static void add_sets(mesh_builder *builder, condense_mesh *mesh) {
    mesh_label *labels = builder->labels.items;
    const int count = builder->labels.count;
    mesh->groups = mesh_allocate(count, sizeof *mesh->groups);
    mesh->vertex_sets = mesh_allocate(count, sizeof *mesh->vertex_sets);
    if (!mesh->groups || !mesh->vertex_sets) {
        mesh_check_memory(&builder->in, false);
        return;
    }
    for (mesh_label *label = labels; count && label < labels + count; label++) {
        const bool is_trivial = is_unmarked(label) && label->cells.count == mesh->element_count;
        if (label->cells.count && !is_trivial) {
            add_set(builder, label, &label->cells, mesh->groups, &mesh->group_count);
        }
    }
    for (int dimension = 2; dimension >= MESH_DERIVED; dimension--) {
        for (mesh_label *label = labels; count && label < labels + count; label++) {
            if (label->dimension == dimension && label->vertices.count && !is_unmarked(label)) {
                add_set(builder, label, &label->vertices, mesh->vertex_sets,
                        &mesh->vertex_set_count);
            }
        }
    }
}

void mesh_make_sets(mesh_builder *builder, const int *element_of_cell, condense_mesh *mesh) {
    set_maker maker = {.builder = builder,
                       .mesh = mesh,
                       .element_of_cell = element_of_cell,
                       .takers = mesh_scratch(builder, mesh->vertex_count * sizeof(int))};
    const int listed = builder->labels.count;
    for (int i = 0; i < listed && maker.takers && mesh_ok(&builder->in); i++) {
        sort_members(&maker, i);
    }
    unite_namesakes(&maker);
    if (!mesh_ok(&builder->in)) {
        return;
    }
    add_sets(builder, mesh);
    for (int k = 0; k < mesh->group_count; k++) {
        for (int i = 0; i < mesh->groups[k].count; i++) {
            mesh->element_groups[mesh->groups[k].members[i]] = mesh->groups[k].number;
        }
    }
}
