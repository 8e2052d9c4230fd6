// Small files of each format, also as editors save them.
#include "mesh/suites.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void every_format_gives_the_same_tets_and_sets(void **state) {
    static const double positions[] = {0, 0, 0, 1.5, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1};
    static const int elements[] = {0, 1, 2, 3, 1, 2, 3, 4}, groups[] = {1, 2};
    (void)state;
    write_companions();
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        condense_mesh *mesh = read_text(samples[k].path, samples[k].text);
        assert_int_equal(mesh->vertex_count, 5);
        assert_int_equal(mesh->element_count, 2);
        assert_memory_equal(mesh->positions, positions, sizeof positions);
        assert_memory_equal(mesh->elements, elements, sizeof elements);
        assert_memory_equal(mesh->element_groups, groups, sizeof groups);
        assert_members(group_of(mesh, NULL, 2), "1");
        assert_int_equal(mesh->vertex_set_count, 1);
        assert_members(mesh->vertex_sets, "0 1 2");
        assert_int_equal(mesh->notice_count, 0);
        condense_mesh_free(mesh);
    }
}

typedef struct {
    const char *start, *line_end, *space;
    bool upper_case, unterminated;
    bool wide, big_endian, unmarked; // UTF-16
    const char *end_mark;            // one character, which may be the NUL
} habit;

static void write_with_habit(const sample_file *sample, habit how) {
    char text[4096], wide[8192] = "";
    size_t length = (size_t)snprintf(text, sizeof text, "%s", how.start ? how.start : "");
    const bool is_xml = *sample->text == '<';
    bool is_literal = *sample->text == '#'; // VTK's first line, or a name in quotes
    for (const char *at = sample->text; *at && (at[1] || !how.unterminated); at++) {
        is_literal = *at != '\n' && is_literal != (*at == '"');
        const char *other = *at == '\n'                 ? how.line_end
                            : *at == ' ' && !is_literal ? how.space
                                                        : NULL;
        if (other) {
            length += (size_t)snprintf(text + length, sizeof text - length, "%s", other);
        } else {
            text[length++] = (char)(how.upper_case && !is_xml ? toupper(*at) : *at);
        }
    }
    if (how.end_mark) {
        text[length++] = *how.end_mark;
    }
    if (!how.wide) {
        write_bytes(sample->path, text, length);
        return;
    }
    wide[how.big_endian] = '\xFF';
    wide[!how.big_endian] = '\xFE';
    for (size_t i = 0; i < length; i++) {
        wide[2 + 2 * i + how.big_endian] = text[i];
    }
    const size_t skipped = how.unmarked ? 2 : 0;
    write_bytes(sample->path, wide + skipped, 2 + 2 * length - skipped);
}

static void editors_habits_change_nothing(void **state) {
    static const habit habits[] = {{.line_end = "\r\n"},
                                   {.line_end = "\r"},
                                   {.line_end = " \t\n"},
                                   {.line_end = "\n\n"},
                                   {.line_end = "\n  "},
                                   {.space = " \t "},
                                   {.start = "\xEF\xBB\xBF"},
                                   {.start = "\n\n"},
                                   {.upper_case = true},
                                   {.wide = true, .line_end = "\r\n"},
                                   {.wide = true, .big_endian = true},
                                   {.wide = true, .unmarked = true},
                                   {.wide = true, .big_endian = true, .unmarked = true},
                                   {.end_mark = ""},
                                   {.end_mark = "\x1A"},
                                   {.unterminated = true}};
    (void)state;
    write_companions();
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        condense_mesh *clean = read_text(samples[k].path, samples[k].text);
        for (size_t i = 0; i < COUNT_OF(habits); i++) {
            write_with_habit(samples + k, habits[i]);
            condense_mesh *mesh = read_good(samples[k].path);
            assert_same_mesh(mesh, clean);
            condense_mesh_free(mesh);
        }
        condense_mesh_free(clean);
    }
}

static void abaqus_instances_are_placed_and_keep_their_own_numbers(void **state) {
    (void)state;
    write_text("nodes.txt", "1, 0, 0, 0\n2, 1, 0, 0\n3, 0, 1, 0\n4, 0, 0, 1\n");
    write_text("part.inp",
               "*Node, input=nodes.txt\n*Element, type=C3D4, elset=all\n9, 1, 2, 3, 4\n");
    condense_mesh *mesh = read_text(
        "assembly.INP",
        "*Part, name=tet\n*Include, input=part.inp\n*Nset, nset=tip\n4\n*End Part\n"
        "*Part, name=unused\n*Node\n1, 5, 5, 5\n*End Part\n*Assembly\n"
        "*Instance, name=a, part=tet\n*End Instance\n"
        "*Instance, name=b, part=TET\n10, 0, 0\n0, 0, 0, 0, 0, 2, 90\n*End Instance\n"
        "*Node\n1, 9, 9, 9\n*Nset, nset=tips\na.tip, b.4, 1\n"
        "*Nset, nset=far, instance=b, generate\n2, 2000000000, 2\n*Nset, nset=whole, elset=a.all\n"
        "*Surface, name=slope\nb.all, S3\n*Surface, name=skin\nb.all\n*End Assembly\n");
    assert_int_equal(mesh->vertex_count, 9);
    assert_int_equal(mesh->element_numbers[1], 9);
    assert_true(fabs(mesh->positions[3 * 5]) < 1e-14 && mesh->positions[3 * 5 + 1] == 11);
    assert_members(group_of(mesh, "B.all", 0), "1");
    assert_null(group_of(mesh, "all", 0));
    assert_members(vertex_set_of(mesh, "tips", 0), "3 7 8");
    assert_members(vertex_set_of(mesh, "far", 0), "5 7");
    assert_members(vertex_set_of(mesh, "whole", 0), "0 1 2 3");
    assert_members(vertex_set_of(mesh, "slope", 0), "5 6 7");
    assert_members(vertex_set_of(mesh, "skin", 0), "4 5 6 7");
    assert_int_equal(mesh->notice_count, 1);
    condense_mesh_free(mesh);
}

static void obj_polygons_keep_their_area_when_concave(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("shapes.obj",
                  "mtllib a.mtl\nv 2 1 0\nv 1 1 0 0.5 0.5 0.5\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n"
                  "vt 0 0\no corner\ng one two\nf 1/1 2/1 3/1 \\\n 4/1 5/1 6/1\n"
                  "v 3 0 0\no tip\ng two\nusemtl red paint\nf -1//1 1//1 -2//1\ng hem\nl 6 7\n");
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    REQUIRE(survey);
    assert_int_equal(mesh->dimension, 2);
    assert_true(survey->abs_volume == 3.5);
    assert_int_equal(survey->positive, 5);
    assert_int_equal(mesh->element_numbers[4], 2);
    assert_members(group_of(mesh, "corner", 0), "0 1 2 3");
    assert_members(group_of(mesh, "two", 0), "0 1 2 3 4");
    assert_members(group_of(mesh, "red paint", 0), "4");
    assert_members(vertex_set_of(mesh, "hem", 0), "5 6");
    assert_notice(mesh, "cut into triangles");
    condense_mesh_free_survey(survey);
    condense_mesh_free(mesh);
}

static void vtk_polygonal_data_is_a_surface(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "cloth.vtk", "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\nPOINTS 4 int\n"
                     "0 0 0 1 0 0 0 1 0 1 1 1\nMETADATA\nCOMPONENT_NAMES\n\ny\n\nINFORMATION 1\n"
                     "NAME RANGE LOCATION vtkDataArray\nDATA 2 0 1\n\nLINES 1 3\n2 0 1\nPOLYGONS 2 "
                     "8\n3 0 1 2\n3 1 3 2\n"
                     "FIELD f 1\nNotes 1 2 string\n\nsome%20words\n"
                     "CELL_DATA 3\nCOLOR_SCALARS c 1\n0 0 0\nSCALARS b bit\n1 0 1\nSCALARS "
                     "material float\n0.5 0.5 1\n");
    assert_int_equal(mesh->dimension, 3);
    assert_int_equal(mesh->corners, 3);
    assert_int_equal(mesh->element_count, 2);
    assert_int_equal(mesh->group_count, 0);
    condense_mesh_free(mesh);
}

static void a_number_shared_by_dimensions_means_the_highest(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("shared.mesh",
                  "MeshVersionFormatted 1\nDimension 3\nVertices 5\n0 0 0 1\n1 0 0 0\n0 1 0 0\n"
                  "0 0 1 0\n1 1 1 0\nEdges 1\n4 5 1\nQuadrilaterals 1\n1 2 5 3 1\n"
                  "Tetrahedra 2\n1 2 3 4 0\n2 3 4 5 1\n");
    assert_members(vertex_set_of(mesh, NULL, 1), "0 1 2 4");
    assert_members(vertex_set_of(mesh, "curve 1", 0), "3 4");
    assert_members(vertex_set_of(mesh, "vertices 1", 0), "0");
    assert_members(group_of(mesh, NULL, 0), "0");
    condense_mesh_free(mesh);
}

static void a_plane_at_another_height_gets_a_notice(void **state) {
    (void)state;
    condense_mesh *mesh = read_text("raised.obj", "v 0 0 2\nv 1 0 2\nv 0 3 2\nf 1 2 3");
    assert_memory_equal(mesh->positions, ((double[]){0, 0, 1, 0, 0, 3}), sizeof(double[6]));
    assert_int_equal(mesh->notice_count, 1);
    condense_mesh_free(mesh);
}

int test_formats(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_tets_and_sets),
        cmocka_unit_test(editors_habits_change_nothing),
        cmocka_unit_test(abaqus_instances_are_placed_and_keep_their_own_numbers),
        cmocka_unit_test(obj_polygons_keep_their_area_when_concave),
        cmocka_unit_test(vtk_polygonal_data_is_a_surface),
        cmocka_unit_test(a_number_shared_by_dimensions_means_the_highest),
        cmocka_unit_test(a_plane_at_another_height_gets_a_notice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
