#include "fem/registry.h"

#include "fem/memory.h"
#include "fem/shape.h"

enum { MATERIAL_LINK = FEM_MOST_CORNERS, LINKS };

static int link_of(int element, int kind) { return 1 + element * LINKS + kind; }

static int element_of(int link) { return (link - 1) / LINKS; }

static void join_list(fem_link *links, int *first, int link) {
    links[link] = (fem_link){.next = *first};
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
                  FEM_RESERVE(fem, r->links, link_of(elements, 0)) &&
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

static void join_vertices(condense_fem *fem, int element, const int *corners) {
    fem_registry *r = fem->registry;
    fem_record *record = &r->records[element];
    const fem_shape shape = fem_shape_of(fem, corners);
    record->volume = shape.volume;
    for (int a = 0; a <= fem->dimension; a++) {
        record->corners[a] = corners[a];
        join_list(r->links, &r->first_at_vertex[corners[a]], link_of(element, a));
    }
}

static void leave_vertices(condense_fem *fem, int element) {
    fem_registry *r = fem->registry;
    for (int a = 0; a <= fem->dimension; a++) {
        const int vertex = r->records[element].corners[a];
        leave_list(r->links, &r->first_at_vertex[vertex], link_of(element, a));
    }
}

static void join_material(condense_fem *fem, int element) {
    fem_registry *r = fem->registry;
    join_list(r->links, &r->first_of_material[fem->material_of[element]],
              link_of(element, MATERIAL_LINK));
}

void fem_registry_enter_parts(condense_fem *fem, int first) {
    for (int p = first; p < fem->part_count; p++) {
        fem_part *part = fem->parts[p];
        for (int row = 0; fem_part_is_solid(part) && row < part->term.count; row++) {
            const int element = part->places[row];
            const fem_role role = fem_role_of(part->model);
            fem->registry->records[element].seats[role] = (fem_seat){part, row};
            if (role == FEM_ELASTIC) {
                join_vertices(fem, element, fem_row_stencil(part, row));
                join_material(fem, element);
            }
        }
    }
}

static void mark_stale(condense_fem *fem, const int *corners) {
    fem_registry *r = fem->registry;
    for (int a = 0; a <= fem->dimension; a++) {
        if (!r->is_stale[corners[a]]) {
            r->is_stale[corners[a]] = true;
            r->stale[r->stale_count++] = corners[a];
        }
    }
}

void fem_registry_set(condense_fem *fem, int element, const int *corners, int material) {
    fem_registry *r = fem->registry;
    const int *old_corners = r->records[element].corners;
    const bool is_new = element == fem->solid_count, remains = material != FEM_REMOVED;
    const bool keeps_corners =
        !is_new && remains && memcmp(corners, old_corners, (fem->dimension + 1) * sizeof(int)) == 0;
    if (is_new) {
        fem->solid_count++;
    } else {
        mark_stale(fem, old_corners);
        leave_list(r->links, &r->first_of_material[fem->material_of[element]],
                   link_of(element, MATERIAL_LINK));
    }
    if (!is_new && !keeps_corners) {
        leave_vertices(fem, element);
    }
    fem->material_of[element] = material;
    if (remains) {
        join_material(fem, element);
    }
    if (remains && !keeps_corners) {
        join_vertices(fem, element, corners);
        mark_stale(fem, corners);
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
            const fem_record *record = &r->records[element_of(link)];
            fem_material_lump(fem, element_of(link), vertex, record->volume);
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
        r->chosen[(*count)++] = element_of(link);
    }
    return r->chosen;
}
