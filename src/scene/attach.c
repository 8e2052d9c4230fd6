// The entries of "attach", which tie vertices of a sheet to the solid that is nearest to each.
#include "scene/sections.h"
#include "space/vector.h"

#include <stdlib.h>

// A tie is this many times as stiff as the softer of the sheet and the solid round it.
static const double TIE_STIFFNESS = 1000;

static const double *point_of(const scene_description *scene, int vertex) {
    return scene->mesh->positions + 3 * (size_t)vertex;
}

static double young_of(const scene_description *scene, int element) {
    double young = 0;
    condense_fem_moduli(&scene->materials[scene->material_of[element]], &young, NULL);
    return young;
}

// Sets the first three anchors to the facet whose middle is nearest, and returns its element.
static int find_facet(const scene_body *solid, const condense_mesh_boundary *boundary,
                      const double point[3], int anchors[3]) {
    double least = INFINITY;
    int nearest = 0;
    for (int facet = 0; facet < boundary->facet_count; facet++) {
        double middle[3] = {0};
        for (int c = 0; c < 3; c++) {
            const int vertex = scene_body_vertex(solid, boundary->facets[3 * facet + c]);
            vector_add(middle, 1.0 / 3, point_of(solid->scene, vertex), middle);
        }
        const double distance = vector_distance(middle, point);
        nearest = distance < least ? facet : nearest;
        least = fmin(least, distance);
    }
    for (int c = 0; c < 3; c++) {
        anchors[c] = scene_body_vertex(solid, boundary->facets[3 * nearest + c]);
    }
    return solid->first.element + boundary->elements[boundary->facet_faces[nearest]];
}

// Sets the fourth to the element's node that lies deepest below the facet, and returns that depth.
static double find_depth(const scene_description *scene, int element, int anchors[4]) {
    const scene_cell cell = scene_cell_at(&scene->mesh->cells, element);
    const double *origin = point_of(scene, anchors[0]);
    double normal[3], offset[3], deepest = -1;
    vector_triangle_normal(origin, point_of(scene, anchors[1]), point_of(scene, anchors[2]),
                           normal);
    for (int i = 0; i < cell.count; i++) {
        vector_add(point_of(scene, cell.nodes[i]), -1, origin, offset);
        const double depth = fabs(vector_dot(offset, normal));
        anchors[3] = depth > deepest ? cell.nodes[i] : anchors[3];
        deepest = fmax(deepest, depth);
    }
    return deepest;
}

// Until then a tie has its solid's index for a first anchor, and its sheet's stiffness.
void scene_anchor_ties(const scene_body *bodies) {
    scene_description *scene = bodies->scene;
    scene_shells *shells = &scene->shells;
    for (size_t i = 0; i < (size_t)shells->tie_count; i++) {
        int *vertices = shells->ties + CONDENSE_FEM_TIE_VERTICES * i;
        const scene_body *solid = &bodies[vertices[1]];
        const condense_mesh_boundary *boundary = files_boundary(solid->form, solid->keys);
        if (!boundary) {
            return;
        }
        const int element = find_facet(solid, boundary, point_of(scene, vertices[0]), vertices + 1);
        const double own = young_of(scene, element) * find_depth(scene, element, vertices + 1);
        shells->tie_stiffnesses[i] = TIE_STIFFNESS * fmin(shells->tie_stiffnesses[i], own);
    }
}

static void tie(field entry, const scene_body *sheet, const scene_selection *selection, int solid) {
    scene_shells *shells = &sheet->scene->shells;
    const double stiffness = young_of(sheet->scene, sheet->first.element) *
                             shells->sheets[shells->count - 1].given.thickness;
    shells->ties = field_extend(entry, shells->ties, shells->tie_count, selection->count,
                                sizeof(int[CONDENSE_FEM_TIE_VERTICES]));
    shells->tie_stiffnesses = field_extend(entry, shells->tie_stiffnesses, shells->tie_count,
                                           selection->count, sizeof(double));
    for (int i = 0; i < selection->count && field_ok(entry); i++) {
        int *vertices = shells->ties + CONDENSE_FEM_TIE_VERTICES * (size_t)shells->tie_count;
        vertices[0] = scene_body_vertex(sheet, selection->vertices[i]);
        vertices[1] = solid;
        shells->tie_stiffnesses[shells->tie_count++] = stiffness;
    }
}

void scene_read_attachments(scene_body *body, const scene_body *bodies) {
    const field list = field_member(body->keys, "attach");
    const int count = field_list(list, SCENE_MAX_ENTRIES);
    if (count > 0 && !scene_body_is_shell(body)) {
        field_fail(list, "is for a body with \"shell\"");
    }
    for (int index = 0; index < count && field_ok(list); index++) {
        const field entry = field_item(list, index), name = field_member(entry, "body");
        field_object(entry, FIELD_NAMES("box", "set", "body"));
        const int solid = field_integer(name, 0, scene_body_count(body->scene) - 1);
        if (field_ok(name) && scene_body_is_shell(&bodies[solid])) {
            field_fail(name, "must be the index of a solid in \"bodies\", and that is a sheet");
        }
        const scene_selection selection = scene_select(entry, body);
        if (field_ok(entry)) {
            tie(entry, body, &selection, solid);
        }
        free(selection.vertices);
    }
}
