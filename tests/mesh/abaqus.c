// Abaqus and CalculiX decks, against what those programs' manuals say of them.
#include "mesh/suites.h"

#include <stdio.h>
#include <sys/stat.h>

// Two tets that share the face 2, 3, 4. A vertex's index is its number less 1.
#define NODES "*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n5,1,1,1\n"
#define TETS NODES "*ELEMENT,TYPE=C3D4,ELSET=E\n1,1,2,3,4\n2,2,3,4,5\n"

static void assert_vertex_set(const char *deck, const char *name, const char *members) {
    condense_mesh *mesh = read_text("deck.inp", deck);
    assert_members(vertex_set_of(mesh, name, 0), members);
    condense_mesh_free(mesh);
}

static void assert_line_marks(const char *type, const char *nodes, const char *members) {
    char deck[512];
    (void)snprintf(deck, sizeof deck, TETS "*ELEMENT,TYPE=%s,ELSET=L\n9,%s\n", type, nodes);
    assert_vertex_set(deck, "L", members);
}

static void a_line_of_three_nodes_keeps_both_ends(void **state) {
    static const char *const types[] = {"T2D3",   "T3D3H",  "B22",     "B32",   "B32R", "B32OS",
                                        "PIPE22", "PIPE32", "ELBOW32", "DC1D3", "D"};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(types); k++) {
        char deck[512];
        (void)snprintf(deck, sizeof deck,
                       "*NODE\n1,0,0\n2,2,0\n3,0,2\n4,1,0\n5,1,1\n6,0,1\n*ELEMENT,TYPE=CPE6\n"
                       "1,1,2,3,4,5,6\n*ELEMENT,TYPE=%s,ELSET=L\n2,2,5,3\n*NSET,NSET=N,ELSET=L\n",
                       types[k]);
        assert_vertex_set(deck, "L", "1 2");
        assert_vertex_set(deck, "N", "1 2");
        assert_line_marks(types[k], "1,2,5", "0 1 4");
    }
}

static void the_ground_and_orienting_nodes_are_in_no_set(void **state) {
    (void)state;
    assert_line_marks("B31", "1,2,5", "0 1");
    assert_line_marks("B33H", "1,2,99", "0 1");
    assert_line_marks("B32", "1,2,3,5", "0 1 2");
    assert_line_marks("FRAME3D", "1,2,5", "0 1");
    assert_line_marks("CONN3D2", " , 4", "3");
    assert_line_marks("D", "0,2,3", "1 2");
    assert_line_marks("S8R", "1,2,3,\n4,5,5,5,5", "0 1 2 3");
}

static void keywords_may_be_cut_short_or_hold_blanks(void **state) {
    static const char *const decks[] = {
        TETS "*NSET,NSET=FIX,GEN\n1,3,1\n",
        TETS "*NSET,NS=FIX,G\n1,3,,\n",
        TETS "* N SET , N SET = FIX , GENE RATE\n1,3\n",
        TETS "*NSE,NSET=FIX,\n gen\n1,3\n",
        TETS "*NSET,NSET=FIX,\nunsorted, generate\n1,3\n",
        TETS "*SURF,NA=FIX,TY=ELEM\n1,S1\n",
        TETS "*SURFACE,NAME=FIX,TYPE=NOD\n1\n2\n3\n",
        NODES "*ELEM,TYP=C3D 4,EL=E\n1,1,2,3,4\n*ELSE,ELS=F,GEN\n1,1\n*SURFACE,NAME=FIX\nF,S1\n",
        "*NOD,NSE=FIX,SYS=RECT\n1\n2,1\n3,,1\n*NODE\n4,0,0,1\n*ELEMENT,TYPE=C3D4\n1,1,2,3,4\n",
        "*PART,NA=P\n" TETS "*END PART\n*INST,NA=I,PA=P\n*END INST\n*NSET,NS=FIX,INS=I\n1,2,3\n"};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(decks); k++) {
        assert_vertex_set(decks[k], "FIX", "0 1 2");
    }
}

static void a_set_may_have_any_name(void **state) {
    (void)state;
    assert_vertex_set(TETS "*NSET,NSET=2ND\n1,2\n*NSET,NSET=B\n2ND,5\n", "B", "0 1 4");
    assert_vertex_set(TETS "*NSET,NSET=\"3\"\n1\n*NSET,NSET=B\n\"3\"\n", "B", "0");
    assert_vertex_set(TETS "*NSET,NSET=\"a, b\"\n2\n*NSET,NSET=B\n\"a, b\", 4\n", "B", "1 3");
    assert_vertex_set(TETS "*ELSET,ELSET=1_TOP\n2\n*SURFACE,NAME=B\n1_TOP,S2\n", "B", "1 2 4");
    assert_vertex_set("*PART,NAME=P\n" TETS "*NSET,NSET=\"s 1\"\n1\n*NSET,NSET=\"s 2\"\n2\n"
                      "*END PART\n*INSTANCE,NAME=\"i 1\",PART=P\n*END INSTANCE\n"
                      "*NSET,NSET=B\n\"i 1.s 1\", \"i 1\".\"s 2\", \"i 1\".5\n",
                      "B", "0 1 4");
    write_text("deck.inp", TETS "*NSET,NSET=B\nE\n");
    assert_refused("deck.inp", "line 11", "the node set \"E\" is not defined");
}

static void a_set_loses_no_member_in_silence(void **state) {
    static const char *const cases[][2] = {
        {TETS "*NSET,NSET=A\n1,2,77\n", "1 numbers in sets"},
        {TETS "*NSET,NSET=A,GENRATE\n1,3\n", "unknown parameter GENRATE"},
        {TETS "*SURFACE,NAME=A\n1,S1\n2,S5\n", "surface A is left out"},
        {TETS "*SURFACE,NAME=B\n1,S1\n*SURFACE,NAME=A,COMBINE=DIFFERENCE\nB,B\n",
         "surface A is left out"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        condense_mesh *mesh = read_text("deck.inp", cases[k][0]);
        assert_notice(mesh, cases[k][1]);
        assert_true(k < 2 || !vertex_set_of(mesh, "A", 0));
        condense_mesh_free(mesh);
    }
}

static void the_last_definition_holds(void **state) {
    (void)state;
    condense_mesh *mesh = read_text(
        "deck.inp", TETS "*NODE,NSET=N\n4,0,0,2\n*ELEMENT,TYPE=C3D4,ELSET=F\n1,1,2,3,5\n");
    assert_int_equal(mesh->vertex_count, 5);
    assert_true(mesh->positions[3 * 3 + 2] == 2);
    assert_int_equal(mesh->element_count, 2);
    assert_memory_equal(mesh->elements, ((int[]){0, 1, 2, 4, 1, 2, 3, 4}), sizeof(int[8]));
    assert_members(vertex_set_of(mesh, "N", 0), "3");
    assert_members(group_of(mesh, "E", 0), "0 1");
    assert_members(group_of(mesh, "F", 0), "0");
    assert_notice(mesh, "2 nodes or elements are defined anew");
    condense_mesh_free(mesh);
    write_text("deck.inp", TETS "*ELEMENT,TYPE=S3\n1,1,2,3\n");
    assert_refused("deck.inp", "line 11", "element 1 is defined twice");
}

static void sets_and_surfaces_of_one_name_stay_apart(void **state) {
    (void)state;
    condense_mesh *mesh =
        read_text("deck.inp", TETS "*SURFACE,NAME=A\n1,S3\n*NSET,NSET=A\n1\n"
                                   "*ELEMENT,TYPE=S3,ELSET=A\n3,2,3,5\n*NSET,NSET=B\n2,3,5\n"
                                   "*ELSET,ELSET=B\n3\n*SURFACE,NAME=E\n2,S4\n");
    assert_int_equal(mesh->vertex_set_count, 5);
    assert_members(vertex_set_of(mesh, "A", 0), "0");
    assert_members(vertex_set_of(mesh, "A (surface)", 0), "1 2 3");
    assert_members(vertex_set_of(mesh, "A (elements)", 0), "1 2 4");
    assert_members(vertex_set_of(mesh, NULL, 3), "1 2 4"); // B, after E and A
    assert_members(vertex_set_of(mesh, "E", 0), "1 3 4");
    assert_members(group_of(mesh, "E", 0), "0 1");
    condense_mesh_free(mesh);
}

static void a_face_depends_on_its_element(void **state) {
    static const char *const cases[][4] = {
        {"C3D4", "1,2,3,5", "S2", "0 1 4"}, {"CPS3", "1,2,3", "S1", "0 1"},
        {"CPS3", "1,2,3", "S3", "0 2"},     {"CPS3", "1,2,3", "SP", "0 1 2"},
        {"CPE4", "1,2,5,3", "S3", "2 4"},   {"CPE4", "1,2,5,3", "S4", "0 2"},
        {"S3", "1,2,3", "S1", "0 1 2"},     {"S3", "1,2,3", "S3", "0 1"},
        {"S3", "1,2,3", "S5", "0 2"},       {"S3R", "1,2,3", "E2", "1 2"},
        {"S4", "1,2,5,3", "E3", "2 4"},     {"M3D3", "1,2,3", "", "0 1 2"},
        {"B32", "1,2,5", "END1", "0"},      {"B32", "1,2,5", "END2", "4"}};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        char deck[512];
        (void)snprintf(deck, sizeof deck, TETS "*ELEMENT,TYPE=%s\n9,%s\n*SURFACE,NAME=A\n9,%s\n",
                       cases[k][0], cases[k][1], cases[k][2]);
        assert_vertex_set(deck, "A", cases[k][3]);
    }
}

// Four tets about node 5, in the middle of a fifth.
#define CORED                                                                                      \
    "*NODE\n1,0,0,0\n2,4,0,0\n3,0,4,0\n4,0,0,4\n5,1,1,1\n*ELEMENT,TYPE=C3D4,ELSET=E\n"             \
    "1,1,2,3,5\n2,1,2,5,4\n3,1,5,3,4\n4,5,2,3,4\n"

static void surfaces_grow_unite_and_find_free_faces(void **state) {
    (void)state;
    assert_vertex_set(TETS "*SURFACE,NAME=A\n1,S1\n*SURFACE,NAME=A\n2,S2\n", "A", "0 1 2 4");
    write_text("faces.txt", "2,S2\n");
    assert_vertex_set(TETS "*SURFACE,NAME=A\n1,S1\n*INCLUDE,INPUT=faces.txt\n", "A", "0 1 2 4");
    assert_vertex_set(CORED "*SURFACE,NAME=A\nE\n", "A", "0 1 2 3");
    assert_vertex_set(CORED "*SURFACE,NAME=A\n4,\n", "A", "1 2 3");
    assert_vertex_set(CORED "*SURFACE,NAME=A\n1\n*SURFACE,NAME=B,TYPE=NODE\n5\n"
                            "*SURFACE,NAME=C,COMBINE=UNION\nA, B\n",
                      "C", "0 1 2 4");
}

static void axisymmetric_elements_are_refused_by_name(void **state) {
    static const char *const types[] = {"CAX3",  "cax6m", "CGAX3H", "DCAX3", "ACAX3", "CAXA41",
                                        "CAX4R", "SAX1",  "DSAX2",  "MAX1",  "RAX2",  "COHAX4"};
    (void)state;
    for (size_t k = 0; k < COUNT_OF(types); k++) {
        char deck[256], cause[64];
        (void)snprintf(deck, sizeof deck, NODES "*ELEMENT,TYPE=%s\n1,1,2,3\n", types[k]);
        (void)snprintf(cause, sizeof cause, "axisymmetric elements (%s)", types[k]);
        write_text("deck.inp", deck);
        assert_refused("deck.inp", "line 7", cause);
    }
}

static void assert_includes(const char *path, int vertices, int notices) {
    char line[64];
    (void)snprintf(line, sizeof line, "*INCLUDE,INPUT=%s\n", path);
    write_text("job/mesh/all.inp", line);
    condense_mesh *mesh = read_text("job/job.inp", "*INCL,INP=mesh/all.inp\n");
    assert_int_equal(mesh->vertex_count, vertices);
    assert_int_equal(mesh->notice_count, notices);
    condense_mesh_free(mesh);
}

static void an_include_starts_at_the_job_and_then_at_its_own_file(void **state) {
    (void)state;
    (void)mkdir("job", 0777);
    (void)mkdir("job/mesh", 0777);
    write_text("job/mesh/tets.inp", TETS);
    write_text("job/mesh/both.inp", TETS);
    write_text("job/both.inp", TETS "*NODE\n6,2,2,2\n");
    assert_includes("mesh/tets.inp", 5, 0);
    assert_includes("mesh\\tets.inp", 5, 0);
    assert_includes("tets.inp", 5, 0);
    assert_includes("both.inp", 6, 1);
}

int test_abaqus(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_of_three_nodes_keeps_both_ends),
        cmocka_unit_test(the_ground_and_orienting_nodes_are_in_no_set),
        cmocka_unit_test(keywords_may_be_cut_short_or_hold_blanks),
        cmocka_unit_test(a_set_may_have_any_name),
        cmocka_unit_test(a_set_loses_no_member_in_silence),
        cmocka_unit_test(the_last_definition_holds),
        cmocka_unit_test(sets_and_surfaces_of_one_name_stay_apart),
        cmocka_unit_test(a_face_depends_on_its_element),
        cmocka_unit_test(surfaces_grow_unite_and_find_free_faces),
        cmocka_unit_test(axisymmetric_elements_are_refused_by_name),
        cmocka_unit_test(an_include_starts_at_the_job_and_then_at_its_own_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
