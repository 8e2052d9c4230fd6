// The random edits. Each writes behind the description's counts, and raises them if it succeeds.
#include "fem/twin.h"

#include <string.h>

static double between(twin *t, double low, double high) {
    return low + (high - low) * (probe_random(&t->seed) + 1) / 2;
}

static int below(twin *t, int count) { return (int)between(t, 0, count); }

static condense_fem_material random_material(twin *t) {
    condense_fem_material material = {.size = sizeof material, .model = below(t, MODEL_COUNT)};
    material.young = pow(10, between(t, 5.5, 7));
    material.poisson = between(t, 0, 0.45);
    material.density = between(t, 500, 5000);
    material.damping = fmax(0, between(t, -0.01, 0.01));
    return material;
}

// Up to `most` different elements that remain.
static int choose(twin *t, int most, int *elements) {
    const int wanted = 1 + below(t, most), stride = 1 + below(t, 3);
    int count = 0;
    for (int e = below(t, t->element_count); e >= 0 && count < wanted; e -= stride) {
        elements[count] = e;
        count += t->material_of[e] >= 0;
    }
    return count;
}

// The corners have four places for each element here.
static solver_error edit_elements(twin *t, condense_fem_edit edit, int corners[][4]) {
    int packed[4 * TWIN_ROOM];
    for (int k = 0; corners && k < edit.count; k++) {
        memcpy(packed + k * (t->d + 1), corners[k], (t->d + 1) * sizeof(int));
    }
    edit.size = sizeof edit;
    edit.corners = corners ? packed : NULL;
    const solver_error error = condense_fem_edit_elements(t->fem, &edit);
    for (int k = 0; k < edit.count && !error; k++) {
        const int e = edit.elements ? edit.elements[k] : t->element_count++;
        if (corners) {
            memcpy(t->corners[e], corners[k], sizeof t->corners[e]);
        }
        if (edit.remove || edit.material_of) {
            t->material_of[e] = edit.remove ? -1 : edit.material_of[k];
        }
    }
    return error;
}

// Appends a vertex that is up to `shift` from another, at rest and now.
static solver_error copy_vertex(twin *t, int vertex, double shift) {
    const int from = t->d * vertex, to = t->d * t->vertex_count;
    for (int i = 0; i < t->d; i++) {
        const double offset = between(t, -shift, shift);
        t->rest[to + i] = t->rest[from + i] + offset;
        t->x[to + i] = t->x[from + i] + offset;
        t->v[to + i] = t->v[from + i];
    }
    const solver_error error = condense_fem_add_vertices(t->fem, 1, t->rest + to);
    t->vertex_count += !error;
    return error;
}

static solver_error set_material(twin *t, int index, condense_fem_material material) {
    const solver_error error = condense_fem_set_material(t->fem, index, &material);
    if (!error) {
        t->materials[index] = material;
        t->material_count += index == t->material_count;
    }
    return error;
}

static solver_error add_material(twin *t) {
    return set_material(t, t->material_count, random_material(t));
}

static solver_error replace_material(twin *t) {
    const int index = below(t, t->material_count);
    return set_material(t, index, random_material(t));
}

static solver_error scale_one_property(twin *t) {
    const int index = below(t, t->material_count);
    condense_fem_material material = t->materials[index];
    double *properties[] = {&material.young, &material.density, &material.damping};
    double *property = properties[below(t, 3)];
    *property *= between(t, 0.5, 2);
    return set_material(t, index, material);
}

static void choose_materials(twin *t, int count, int *materials) {
    for (int k = 0; k < count; k++) {
        materials[k] = below(t, t->material_count);
    }
}

static solver_error reassign(twin *t) {
    int elements[40], materials[40];
    const int count = choose(t, 40, elements);
    choose_materials(t, count, materials);
    return edit_elements(
        t, (condense_fem_edit){.count = count, .elements = elements, .material_of = materials},
        NULL);
}

static solver_error remove_elements(twin *t) {
    int elements[8];
    const int count = choose(t, 8, elements);
    return edit_elements(t, (condense_fem_edit){.count = count, .remove = 1, .elements = elements},
                         NULL);
}

// New elements take the corners of old ones, which may have been removed.
static solver_error append_elements(twin *t) {
    const int count = 1 + below(t, 6);
    int corners[6][4], materials[6];
    for (int k = 0; k < count; k++) {
        memcpy(corners[k], t->corners[below(t, t->element_count)], sizeof corners[k]);
    }
    choose_materials(t, count, materials);
    return edit_elements(
        t, (condense_fem_edit){.count = count, .material_of = below(t, 3) ? materials : NULL},
        corners);
}

// Gives most of the elements round a vertex to a copy of it.
static solver_error split(twin *t, double shift, bool reassigns) {
    const int vertex = below(t, t->vertex_count);
    int elements[TWIN_ROOM], materials[TWIN_ROOM], corners[TWIN_ROOM][4], count = 0;
    for (int k = 0; k < t->element_count * (t->d + 1); k++) {
        const int e = k / (t->d + 1), a = k % (t->d + 1);
        if (t->material_of[e] >= 0 && t->corners[e][a] == vertex && below(t, 3) > 0) {
            memcpy(corners[count], t->corners[e], sizeof corners[count]);
            corners[count][a] = t->vertex_count;
            elements[count++] = e;
        }
    }
    choose_materials(t, count, materials);
    const condense_fem_edit edit = {
        .count = count, .elements = elements, .material_of = reassigns ? materials : NULL};
    const solver_error error = copy_vertex(t, vertex, shift);
    return error ? error : edit_elements(t, edit, corners);
}

static solver_error cut(twin *t) { return split(t, 0, false); }

static solver_error reshape(twin *t) { return split(t, 0.01, true); }

static solver_error add_solid(twin *t) {
    const int e = t->element_count;
    memcpy(t->corners[e], t->corners[below(t, e)], sizeof t->corners[e]);
    t->material_of[e] = t->material_count;
    t->materials[t->material_count] = random_material(t);
    const condense_fem_solid solid = {sizeof solid, 1, t->corners[e],
                                      .materials = &t->materials[t->material_count]};
    const solver_error error = condense_fem_add_solid(t->fem, &solid);
    t->element_count += !error;
    t->material_count += !error;
    return error;
}

static solver_error add_link(twin *t) {
    int element;
    if (choose(t, 1, &element) == 0) {
        return SOLVER_OK;
    }
    memcpy(t->links[t->link_count], t->corners[element], sizeof *t->links);
    // A spring has no mass, and its ends may outlast their elements. So it lies along a bar.
    if (t->link_count % 2) {
        memcpy(t->links[t->link_count], t->links[t->link_count - 1], sizeof *t->links);
    }
    const solver_error error = twin_give_link(t, t->link_count, t->fem);
    t->link_count += !error;
    return error;
}

static solver_error add_mass(twin *t) {
    double masses[TWIN_ROOM] = {0};
    const int vertex = below(t, t->vertex_count);
    masses[vertex] = 3;
    const solver_error error = condense_fem_add_masses(t->fem, masses);
    t->own_masses[vertex] += error ? 0 : masses[vertex];
    return error;
}

static solver_error add_floor(twin *t) {
    const solver_error error = twin_give_floor(t->fem);
    t->floor_count += !error;
    return error;
}

solver_error twin_edit(twin *t, int kind) {
    static solver_error (*const EDITS[TWIN_EDIT_KINDS])(twin *) = {
        add_floor, add_material, reassign,        cut,       append_elements, replace_material,
        add_link,  reshape,      remove_elements, add_solid, add_mass,        scale_one_property};
    return EDITS[kind](t);
}
