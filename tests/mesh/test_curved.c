// Reads the quarter rings and the surfaces that generate.py had Gmsh and meshio write.
#include "mesh/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void for_each_row(const char *list_path,
                         bool (*holds)(const condense_mesh *, const char *, const char *)) {
    FILE *list = fopen(list_path, "r");
    REQUIRE(list);
    char path[128], first[32], second[32];
    int rows = 0, failures = 0;
    for (; fscanf(list, "%127s %31s %31s", path, first, second) == 3; rows++) {
        condense_mesh *mesh = read_good(path);
        if (!holds(mesh, first, second)) {
            print_error("%s\n", path);
            failures++;
        }
        condense_mesh_free(mesh);
    }
    (void)fclose(list);
    assert_true(rows > 0 && failures == 0);
}

// The area of the ring if its arcs are cut into so many chords.
static double area_with_chords(int chords) { return 1.5 * chords * sin(M_PI / 2 / chords); }

// An outer arc bulges by 0.017, and a diagonal by 0.03. A misplaced node is off by 0.13 or more.
static bool has_its_nodes_in_place(const condense_mesh *mesh, const char *kind, const char *set) {
    (void)set;
    const double bulge = worst_bulge(mesh, mesh->cells, mesh->element_count);
    return !strcmp(mesh->element_type, kind) && bulge < 0.04 &&
           (bulge > 0.01) == (mesh->order == 2);
}

static void every_kind_keeps_its_nodes_in_order(void **state) {
    (void)state;
    for_each_row("curved.txt", has_its_nodes_in_place);
}

static bool fills_the_ring(const condense_mesh *mesh, const char *kind, const char *set) {
    (void)kind, (void)set;
    condense_mesh_survey *survey = survey_of(mesh);
    const bool is_sound = fabs(survey->abs_volume - area_with_chords(6)) < 1e-9 &&
                          !survey->folded && !survey->degenerate && !survey->unused_vertices &&
                          survey->components == 1;
    condense_mesh_free_survey(survey);
    // Facets through the mid-side nodes halve the chords.
    const double gain = (volume_within_facets(mesh) - area_with_chords(6)) /
                        (area_with_chords(12) - area_with_chords(6));
    return is_sound && (mesh->order == 1 ? fabs(gain) < 1e-6 : fabs(gain - 1) < 0.05);
}

static void volumes_and_boundaries_are_those_of_the_ring(void **state) {
    (void)state;
    for_each_row("curved.txt", fills_the_ring);
}

// A chord of the inner side lies further in, and the nearest other node at a radius of 1.2.
static bool is_inner_side(const condense_mesh *mesh, const condense_mesh_set *set) {
    int count = 0;
    for (int v = 0; v < mesh->vertex_count; v++) {
        const double *x = mesh->positions + mesh->dimension * v;
        if (hypot(x[0], x[1]) < 1.1 && (count == set->count || set->members[count++] != v)) {
            return false;
        }
    }
    condense_mesh_boundary *side = condense_mesh_find_set_boundary(mesh, set);
    REQUIRE(side);
    const int faces = mesh->dimension == 2 ? 6 : 12 << (mesh->corners == 4);
    const bool fits = side->face_count == faces && !side->stray_count &&
                      worst_bulge(mesh, side->cells, faces) < 0.04;
    condense_mesh_free_boundary(side);
    return fits && count == set->count;
}

static bool keeps_its_inner_side(const condense_mesh *mesh, const char *kind, const char *set) {
    (void)kind;
    if (*set == '-') {
        return true;
    }
    condense_mesh *raised = condense_mesh_with_order(mesh, 2);
    REQUIRE(raised && node_set_of(mesh, NULL, 7));
    const bool keeps = is_inner_side(mesh, node_set_of(mesh, NULL, 7)) &&
                       is_inner_side(raised, node_set_of(raised, NULL, 7)) &&
                       vertex_set_of(raised, NULL, 7)->count == (mesh->dimension == 2 ? 7 : 21);
    condense_mesh_free(raised);
    return keeps;
}

static void a_set_of_faces_has_those_faces_and_their_nodes(void **state) {
    (void)state;
    for_each_row("curved.txt", keeps_its_inner_side);
}

static bool is_the_closed_skin(const condense_mesh *mesh, const char *vertices, const char *faces) {
    condense_mesh_survey *survey = survey_of(mesh);
    condense_mesh_boundary *border = condense_mesh_find_boundary(mesh);
    const bool is_closed = border && !border->face_count && fabs(survey->abs_volume - 10) < 1e-6;
    condense_mesh_free_boundary(border);
    condense_mesh_free_survey(survey);
    return is_closed && mesh->vertex_count == strtol(vertices, NULL, 10) &&
           mesh->element_count == strtol(faces, NULL, 10);
}

static void stl_and_ply_give_a_closed_surface(void **state) {
    (void)state;
    for_each_row("surfaces.txt", is_the_closed_skin);
}

static void a_cut_surface_is_an_error_or_whole(void **state) {
    (void)state;
    assert_cuts_are_noticed("skin_text.stl");
    assert_cuts_are_noticed("skin_binary.stl");
    assert_cuts_are_noticed("skin_False.ply");
    assert_cuts_are_noticed("skin_True.ply");
}

int main(void) {
    if (!enter_folder(GENERATED_DIR) || access("curved.txt", R_OK) != 0) {
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_keeps_its_nodes_in_order),
        cmocka_unit_test(volumes_and_boundaries_are_those_of_the_ring),
        cmocka_unit_test(a_set_of_faces_has_those_faces_and_their_nodes),
        cmocka_unit_test(stl_and_ply_give_a_closed_surface),
        cmocka_unit_test(a_cut_surface_is_an_error_or_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
