// A mesh's groups and vertex sets: how they are made from labels, and found by name.
#include "mesh/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void unite(mesh_builder *builder, const named_set *parts, int count) {
    mesh_label *whole = mesh_add_derived_label(builder, parts->name);
    if (!whole) {
        return;
    }
    whole->number = -1; // which no physical group has
    whole->is_of_cells = true;
    for (int i = 0; i < count; i++) {
        mesh_label *part = mesh_label_at(builder, parts[i].label);
        mesh_add_ints(builder, &whole->vertices, &part->vertices);
        mesh_add_rings(builder, whole, part);
        part->name = name_by_number(builder, part);
    }
    mesh_list_make_set(&whole->vertices);
}

// Gmsh may give one name to a surface, a curve and a point. It then means all of them.
static void unite_namesakes(mesh_builder *builder) {
    const int label_count = builder->labels.count;
    named_set *sets = mesh_scratch(builder, label_count * sizeof *sets);
    if (!sets) {
        return;
    }
    int count = 0;
    for (int i = 0; i < label_count; i++) {
        const mesh_label *label = mesh_label_at(builder, i);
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
            unite(builder, sets + first, end - first);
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

static void add_groups(mesh_builder *builder, condense_mesh *mesh) {
    for (int k = 0; k < builder->labels.count; k++) {
        mesh_label *label = mesh_label_at(builder, k);
        const bool is_trivial = is_unmarked(label) && label->cells.count == mesh->element_count;
        if (!label->cells.count || is_trivial) {
            continue;
        }
        add_set(builder, label, &label->cells, mesh->groups, &mesh->group_count);
        const condense_mesh_set *group = mesh->groups + mesh->group_count - 1;
        for (int i = 0; i < group->count; i++) {
            mesh->element_groups[group->members[i]] = group->number;
        }
    }
}

static bool holds_a_corner(const condense_mesh *mesh, mesh_list vertices) {
    for (int i = 0; i < vertices.count; i++) {
        if (!mesh->details->midside[((const int *)vertices.items)[i]]) {
            return true;
        }
    }
    return false;
}

static void add_node_sets(mesh_builder *builder, condense_mesh *mesh, bool with_corners) {
    for (int dimension = 2; dimension >= MESH_DERIVED; dimension--) {
        for (int k = 0; k < builder->labels.count; k++) {
            mesh_label *label = mesh_label_at(builder, k);
            if (label->dimension != dimension || !label->vertices.count || !label->vertices.items ||
                is_unmarked(label) || holds_a_corner(mesh, label->vertices) != with_corners) {
                continue;
            }
            mesh->details->sources[mesh->node_set_count] =
                (mesh_set_source){!label->is_of_cells, label->rings};
            label->rings = (mesh_list){0};
            add_set(builder, label, &label->vertices, mesh->node_sets, &mesh->node_set_count);
        }
    }
}

void mesh_make_sets(mesh_builder *builder, condense_mesh *mesh) {
    mesh_scanner *in = &builder->in;
    unite_namesakes(builder);
    const int count = builder->labels.count;
    mesh->groups = mesh_allocate(count, sizeof *mesh->groups);
    mesh->vertex_sets = mesh_allocate(count, sizeof *mesh->vertex_sets);
    mesh->node_sets = mesh_allocate(count, sizeof *mesh->node_sets);
    mesh->details->sources = mesh_allocate(count, sizeof *mesh->details->sources);
    if (!mesh->groups || !mesh->vertex_sets || !mesh->node_sets || !mesh->details->sources ||
        !mesh_ok(in)) {
        mesh_check_memory(in, false);
        return;
    }
    add_groups(builder, mesh);
    add_node_sets(builder, mesh, true);
    for (int k = 0; k < mesh->node_set_count && mesh_ok(in); k++) {
        condense_mesh_set *corners = mesh->vertex_sets + mesh->vertex_set_count++;
        if (mesh_check_memory(in, mesh_copy_set(mesh->node_sets + k, corners))) {
            mesh_drop_midside(mesh, corners->members, &corners->count, false);
        }
    }
    add_node_sets(builder, mesh, false);
}

const condense_mesh_set *condense_mesh_find_set(const condense_mesh_set *sets, int set_count,
                                                const char *name, int number) {
    const condense_mesh_set *any_case = NULL, *in_instance = NULL;
    int instances = 0;
    for (int i = 0; i < set_count; i++) {
        const condense_mesh_set *set = sets + i;
        if (name ? *name && strcmp(set->name, name) == 0 : set->number == number) {
            return set;
        }
        const char *dot = strchr(set->name, '.');
        if (name && *name && !any_case && mesh_word_is(mesh_word_of(set->name), name)) {
            any_case = set;
        } else if (name && dot && mesh_word_is(mesh_word_of(dot + 1), name)) {
            in_instance = set;
            instances++;
        }
    }
    return any_case || instances != 1 ? any_case : in_instance;
}
