#include "fem/registry.h"

#include "fem/geometry.h"
#include "fem/memory.h"

static void join_list(fem_link *links, int *first, int link) {
    links[link].next = *first;
    links[link].previous = 0;
    links[*first].previous = link;
    *first = link;
}

static void leave_list(fem_link *links, int *first, int link) {
    const fem_link own = links[link];
    *(own.previous ? &links[own.previous].next : first) = own.next;
    links[own.next].previous = own.previous;
}

bool fem_registry_reserve(condense_fem *fem, fem_growth more) {
    fem_registry *r = fem->registry;
    const int vertices = fem->vertex_count + more.vertices;
    const int elements = fem->solid_count + more.elements;
    return !r || (FEM_RESERVE(fem, r->records, elements) &&
                  FEM_RESERVE(fem, r->links, 1 + elements + fem->node_total + more.nodes) &&
                  FEM_RESERVE(fem, r->first_at_vertex, vertices) &&
                  FEM_RESERVE(fem, r->stale, vertices) && FEM_RESERVE(fem, r->is_stale, vertices) &&
                  FEM_RESERVE(fem, r->first_of_material, fem->material_count + more.materials));
}

bool fem_registry_create(condense_fem *fem) {
    if (!FEM_RESERVE(fem, fem->registry, 1) || !fem_registry_reserve(fem, (fem_growth){0})) {
        fem_registry_destroy(fem);
        return false;
    }
    fem_registry_enter_parts(fem, 0);
    return true;
}

void fem_registry_destroy(condense_fem *fem) {
    fem_registry *r = fem->registry;
    if (r) {
        FEM_RELEASE(fem, r->records, r->links, r->first_at_vertex, r->first_of_material, r->stale,
                    r->is_stale, r->chosen, r);
    }
    fem->registry = NULL;
}

static void take_links(fem_registry *r, int element, condense_cell_kind kind) {
    fem_record *record = &r->records[element];
    record->first_link = 1 + r->link_count;
    record->node_count = cell_layout_of(kind)->node_count;
    r->link_count += 1 + record->node_count;
    for (int link = record->first_link; link <= r->link_count; link++) {
        r->links[link].element = element;
    }
}

static int link_of_node(const fem_record *record, int node) {
    return record->first_link + 1 + node;
}

static void join_vertices(condense_fem *fem, int element, condense_cell_kind kind,
                          const int *nodes) {
    fem_registry *r = fem->registry;
    const fem_record *record = &r->records[element];
    double lumps[CELL_MAX_NODES];
    fem_find_lumps(fem, kind, nodes, lumps);
    for (int a = 0; a < record->node_count; a++) {
        const int link = link_of_node(record, a);
        r->links[link].vertex = nodes[a];
        r->links[link].volume = lumps[a];
        join_list(r->links, &r->first_at_vertex[nodes[a]], link);
    }
}

static void leave_vertices(fem_registry *r, const fem_record *record) {
    for (int a = 0; a < record->node_count; a++) {
        const int link = link_of_node(record, a);
        leave_list(r->links, &r->first_at_vertex[r->links[link].vertex], link);
    }
}

static void join_material(condense_fem *fem, int element) {
    fem_registry *r = fem->registry;
    join_list(r->links, &r->first_of_material[fem->material_of[element]],
              r->records[element].first_link);
}

void fem_registry_enter_parts(condense_fem *fem, int first) {
    for (int p = first; p < fem->part_count; p++) {
        fem_part *part = fem->parts[p];
        const fem_form *form = &part->constants.form;
        for (int row = 0; fem_part_is_solid(part) && row < part->term.count; row++) {
            const int element = part->places[row];
            const fem_role role = fem_role_of(form->model);
            fem->registry->records[element].seats[role] = (fem_seat){part, row};
            if (role == FEM_ELASTIC) {
                take_links(fem->registry, element, form->kind);
                join_vertices(fem, element, form->kind, fem_row_stencil(part, row));
                join_material(fem, element);
            }
        }
    }
}

static void mark_stale(fem_registry *r, const fem_record *record) {
    for (int a = 0; a < record->node_count; a++) {
        const int vertex = r->links[link_of_node(record, a)].vertex;
        if (!r->is_stale[vertex]) {
            r->is_stale[vertex] = true;
            r->stale[r->stale_count++] = vertex;
        }
    }
}

static bool has_nodes(const fem_registry *r, const fem_record *record, const int *nodes) {
    bool same = true;
    for (int a = 0; a < record->node_count; a++) {
        same &= r->links[link_of_node(record, a)].vertex == nodes[a];
    }
    return same;
}

void fem_registry_set(condense_fem *fem, const fem_cell *cell) {
    fem_registry *r = fem->registry;
    const int element = cell->index;
    const fem_record *record = &r->records[element];
    const bool is_new = element == fem->solid_count, remains = cell->material != FEM_REMOVED;
    const bool keeps_nodes = !is_new && remains && has_nodes(r, record, cell->nodes);
    if (is_new) {
        take_links(r, element, cell->kind);
        fem->solid_count++;
        fem->node_total += record->node_count;
    } else {
        mark_stale(r, record);
        leave_list(r->links, &r->first_of_material[fem->material_of[element]], record->first_link);
    }
    if (!is_new && !keeps_nodes) {
        leave_vertices(r, record);
    }
    fem->material_of[element] = cell->material;
    if (remains) {
        join_material(fem, element);
    }
    if (remains && !keeps_nodes) {
        join_vertices(fem, element, cell->kind, cell->nodes);
        mark_stale(r, record);
    }
}

// Subtracting what has gone would leave round-off, which would be all the mass of a vertex that has
// lost its last element. So each sum starts again.
void fem_registry_relump(condense_fem *fem) {
    fem_registry *r = fem->registry;
    while (r->stale_count > 0) {
        const int vertex = r->stale[--r->stale_count];
        r->is_stale[vertex] = false;
        fem->masses[vertex] = fem->without_solids[vertex].mass;
        fem->joined[vertex] = fem->without_solids[vertex].joined;
        for (int link = r->first_at_vertex[vertex]; link; link = r->links[link].next) {
            fem_material_lump(fem, r->links[link].element, vertex, r->links[link].volume);
        }
    }
}

const int *fem_registry_list(condense_fem *fem, int material, int *count) {
    fem_registry *r = fem->registry;
    if (!FEM_RESERVE(fem, r->chosen, fem->solid_count)) {
        return NULL;
    }
    *count = 0;
    for (int link = r->first_of_material[material]; link; link = r->links[link].next) {
        r->chosen[(*count)++] = r->links[link].element;
    }
    return r->chosen;
}
