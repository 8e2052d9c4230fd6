// Every kind of cell takes loads rightly, and a scene chooses among them.
#include "cli/harness.h"
#include "cli/suites.h"

#include <math.h>
#include <string.h>

#define RUN "run scene.json --out out"
#define LINEAR "'material': {'model': 'linear', 'young': 1000, 'poisson': 0, 'density': 2}"
#define HELD_BOX                                                                                   \
    "'mesh': 'box.vtk', " LINEAR                                                                   \
    ", 'static': {}, 'tolerance': 1e-9, 'probes': [[1, 0, 0]], 'pins': [{" LEFT_END "}]"

static const double LENGTHS[] = {1, 0.5, 0.5};

// Writes box.vtk, and returns the area of its end.
static double write_box(condense_cell_kind kind) {
    harness_write_box("box.vtk", kind, 2, LENGTHS);
    return kind < CONDENSE_TET4 ? 0.5 : 0.25;
}

static void assert_even_tension(double stress, double share) {
    size_t count = 0;
    const double *tensors = harness_array("out", 1, "stress", &count);
    for (size_t i = 0; i < count; i++) {
        assert_near(tensors[i], i % 6 == 0 ? stress : 0, share * stress);
    }
    assert_near(harness_probe(harness_step("out", 1), 0, 0), stress / 1000, share * stress / 1000);
}

static void a_pull_on_the_end_gives_an_even_stress(void **state) {
    (void)state;
    for (condense_cell_kind kind = CONDENSE_TRIANGLE3; kind <= CONDENSE_HEX27; kind++) {
        const double area = write_box(kind);
        harness_scene("{" HELD_BOX ", 'forces': [{" RIGHT_END ", 'force': [0.001, 0, 0]}]}");
        harness_expect(RUN, 0, "");
        assert_even_tension(0.001 / area, 1e-4);
        assert_near(harness_reaction(harness_step("out", 1), 0, 0), -0.001, 1e-9);
    }
}

static void suction_on_the_end_gives_an_even_stress(void **state) {
    (void)state;
    for (condense_cell_kind kind = CONDENSE_TRIANGLE3; kind <= CONDENSE_HEX27; kind++) {
        const double area = write_box(kind);
        harness_scene("{" HELD_BOX ", 'pressures': [{" RIGHT_END
                      ", 'pressure': -0.001, 'curve': [[0, 0], [1, 3]]}]}");
        harness_expect(RUN, 0, "");
        assert_even_tension(0.003, 1e-4);
        assert_near(harness_reaction(harness_step("out", 1), 0, 0), -0.003 * area, 1e-9);
    }
}

// u = density g (x - x^2 / 2) / E, which second-order cells hold exactly, in statics and in
// one long time step.
static void gravity_and_a_force_on_the_volume_stretch_a_bar_exactly(void **state) {
    (void)state;
    static const condense_cell_kind KINDS[] = {CONDENSE_TRIANGLE6, CONDENSE_QUAD8, CONDENSE_TET10,
                                               CONDENSE_WEDGE15,   CONDENSE_HEX20, CONDENSE_HEX27};
    for (size_t i = 0; i < 2 * sizeof KINDS / sizeof *KINDS; i++) {
        const double volume = write_box(KINDS[i / 2]);
        harness_scene("{'mesh': 'box.vtk', " LINEAR ", %s, 'tolerance': 1e-9, 'pins': [{" LEFT_END
                      "}], 'gravity': [1, 0, 0], 'forces': [{'box': [[0, 0, 0], [1, 1, 1]], "
                      "'force': [%g, 0, 0]}]}",
                      i % 2 ? "'time': {'dt': 1000, 'steps': 1}" : "'static': {}", 3 * volume);
        harness_expect(RUN, 0, "");
        size_t count = 0;
        const double *rest = harness_array("out", 0, "Points", &count);
        const double *moved = harness_array("out", 1, "displacement", &count);
        for (size_t k = 0; k < count; k += 3) {
            assert_near(moved[k], (2 + 3) * (rest[k] - rest[k] * rest[k] / 2) / 1000, 1e-9);
        }
    }
}

// Rollers that leave it free to fall change nothing. Backward Euler falls g h^2 n (n + 1) / 2.
static void a_falling_body_has_no_strain(void **state) {
    (void)state;
    for (condense_cell_kind kind = CONDENSE_TRIANGLE3; kind <= CONDENSE_HEX27; kind++) {
        write_box(kind);
        harness_scene("{'mesh': 'box.vtk', " LINEAR ", 'gravity': [0, -10, 0], 'time': {'dt': 0.1, "
                      "'steps': 2}, 'pins': [%s]}",
                      kind % 2 ? "{" LEFT_END ", 'axes': 'x'}" : "");
        harness_expect(RUN, 0, "");
        size_t count = 0;
        const double *moved = harness_array("out", 2, "displacement", &count);
        for (size_t k = 0; k < count; k++) {
            assert_near(moved[k], k % 3 == 1 ? -0.3 : 0, 1e-6);
        }
    }
}

// The boxes end at mid-side nodes. A load that is consistent has the second moment of what they
// hold too, as second-order shapes hold x^2.
static void a_box_that_cuts_cells_loads_what_it_holds(void **state) {
    (void)state;
    static const char *const BOXES[] = {"[[0, 0, 0], [0.75, 1, 1]]", "[[0, 0, 0], [0.75, 0, 1]]"};
    static const condense_cell_kind KINDS[] = {CONDENSE_TRIANGLE6, CONDENSE_QUAD9, CONDENSE_TET10,
                                               CONDENSE_WEDGE15, CONDENSE_HEX20};
    for (size_t i = 0; i < 2 * sizeof KINDS / sizeof *KINDS; i++) {
        write_box(KINDS[i / 2]);
        harness_scene("{" HELD_BOX ", 'forces': [{'box': %s, 'force': [1, 0, 0]}]}", BOXES[i % 2]);
        const scene_description *scene = harness_load("scene.json");
        for (int power = 0; power <= 2; power++) {
            double moment = 0;
            for (size_t k = 0; k < scene_coordinate_count(scene); k += scene->mesh->dimension) {
                moment += scene->forces[k] * pow(scene->mesh->positions[k], power);
            }
            assert_near(moment, pow(0.75, power) / (power + 1), 1e-12);
        }
    }
}

static void added_nodes_follow_all_the_bodies_own(void **state) {
    (void)state;
    enum { OWN = 11 * 3 * 3 + 1, RAISED = 21 * 5 * 5 + 1 };
    harness_scene("{" RUBBER ", 'time': {'dt': 0.5, 'steps': 1}, 'probes': [[0, 2, 0]], 'bodies': "
                  "[{'mesh': 'bar.msh', 'order': 2, 'velocity': [1, 0, 0]}, {'mesh': 'bar.msh', "
                  "'translate': [0, 1, 0]}, {'mesh': 'bar.msh', 'order': 2, 'translate': [0, 2, "
                  "0], 'velocity': [0, 0, 2]}]}");
    harness_expect(RUN, 0, "");
    size_t count = 0;
    const double *rest = harness_array("out", 0, "Points", &count);
    const double *moved = harness_array("out", 1, "displacement", &count);
    assert_int_equal(count, 3 * (OWN + 2 * RAISED));
    for (int vertex = 0; vertex < OWN + 2 * RAISED; vertex++) {
        const int added = vertex - 3 * OWN;
        const int body = added < 0 ? vertex / OWN : 2 * (added / (RAISED - OWN));
        if (added >= 0 || vertex % OWN < OWN - 1) { // each file's last is unused
            assert_near(rest[3 * vertex + 1], body + 0.1, 0.11);
            assert_near(moved[3 * vertex], body == 0 ? 0.5 : 0, 1e-6);
            assert_near(moved[3 * vertex + 2], body == 2, 1e-6);
        }
    }
    assert_near(harness_probe(harness_step("out", 1), 0, 2), 1, 1e-6);
}

static double bend(const char *mesh, const char *keys, const char *printed) {
    harness_scene("{'mesh': '%s', 'material': {'model': 'linear', 'young': 1e9, 'poisson': 0.499, "
                  "'density': 1000}, 'gravity': [0, 0, -10], 'pins': [{" LEFT_END "}], 'probes': "
                  "[[1, 0, 0]], 'static': {}%s}",
                  mesh, keys);
    harness_expect(RUN, 0, printed);
    return -harness_probe(harness_step("out", 1), 0, 2);
}

static void nothing_locks_unless_the_order_is_1(void **state) {
    (void)state;
    const double by_beam_theory = 1.5 * 1000 * 10 / (1e9 * 0.1 * 0.1);
    harness_write_box("tets.vtk", CONDENSE_TET4, 16, (double[]){1, 0.1, 0.1});
    harness_write_box("ten.vtk", CONDENSE_TET10, 16, (double[]){1, 0.1, 0.1});
    harness_write_box("bricks.vtk", CONDENSE_HEX8, 16, (double[]){1, 0.1, 0.1});
    const double raised = bend("tets.vtk", "", "raised to second order");
    assert_near(raised, by_beam_theory, 0.08 * by_beam_theory); // the held end is stiffer
    assert_near(bend("ten.vtk", "", ""), raised, 1e-3 * raised);
    assert_near(bend("bricks.vtk", "", ""), by_beam_theory, 0.1 * by_beam_theory);
    const double plain = bend("tets.vtk", ", 'order': 1", "");
    assert_true(plain < 0.3 * by_beam_theory);
    assert_near(bend("ten.vtk", ", 'order': 1", ""), plain, 1e-3 * plain);
    assert_true(bend("bricks.vtk", ", 'order': 1", "") < 0.5 * by_beam_theory);
}

// Across their triangles and along them. With no Poisson ratio the beam is Timoshenko's.
static void wedges_bend_rightly(void **state) {
    (void)state;
    const double sag = 1.5 * 2 / (1000 * 0.05 * 0.05) + 1.2 * 2 / 1000;
    harness_write_box("box.vtk", CONDENSE_WEDGE6, 8, (double[]){1, 0.05, 0.05});
    harness_scene("{'mesh': 'box.vtk', " LINEAR ", 'static': {}, 'collisions': false, 'gravity': "
                  "[0, 1, 1], 'probes': [[1, 0.025, 0.025]], 'pins': [{" LEFT_END "}]}");
    harness_expect(RUN, 0, "raised to second order");
    for (int axis = 1; axis < 3; axis++) {
        assert_near(harness_probe(harness_step("out", 1), 0, axis), sag, 0.01 * sag);
    }
}

static void plane_stress_has_its_thickness_and_its_modulus(void **state) {
    (void)state;
    static const struct {
        const char *type, *keys;
        double force;
    } CASES[] = {{"CPE4", "", 1 / 0.91},
                 {"CPE4", ", 'plane_stress': {'thickness': 3}", 3},
                 {"CPS4", "", 0.25},
                 {"CPS4", ", 'plane_stress': false", 1 / 0.91}};
    for (int i = 0; i < 4; i++) {
        harness_write("square.inp",
                      "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n*ELEMENT,TYPE=%s,ELSET=ALL\n1,1,2,3,4\n"
                      "*SOLID SECTION,ELSET=ALL,MATERIAL=M\n0.25\n",
                      CASES[i].type);
        harness_scene(
            "{'mesh': 'square.inp', 'material': {'model': 'linear', 'young': 1000, "
            "'poisson': 0.3, 'density': 1}, 'static': {}, 'pins': [{" RIGHT_END ", 'axes': "
            "'x', 'translate': [0.001, 0]}, {" LEFT_END ", 'axes': 'x'}, {'box': [[0, 0], "
            "[1, 0]], 'axes': 'y'}]%s}",
            CASES[i].keys);
        harness_expect(RUN, 0, "");
        assert_near(harness_reaction(harness_step("out", 1), 0, 0), CASES[i].force, 1e-4);
    }
}

// One brick. All its corners are in the set, which is made of two faces.
static void a_set_of_faces_takes_pressure_on_those_alone(void **state) {
    (void)state;
    harness_write("brick.inp",
                  "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n"
                  "8,0,1,1\n*ELEMENT,TYPE=C3D8\n1,1,2,3,4,5,6,7,8\n*SURFACE,NAME=ENDS\n"
                  "1,S1\n1,S2\n");
    for (int order = 1; order <= 2; order++) {
        harness_scene(
            "{'mesh': 'brick.inp', " LINEAR ", 'order': %d, 'static': {}, 'pins': [{" LEFT_END
            ", 'axes': 'x'}, {'box': [[0, 0, 0], [1, 0, 1]], 'axes': 'y'}, {'box': [[0, 0, "
            "0], [1, 1, 0]], 'axes': 'z'}], 'pressures': [{'set': 'ENDS', 'pressure': 1}], "
            "'probes': [[1, 1, 1]]}",
            order);
        harness_expect(RUN, 0, "");
        for (int k = 0; k < 3; k++) {
            assert_near(harness_probe(harness_step("out", 1), 0, k), k == 2 ? -1e-3 : 0, 1e-7);
        }
    }
}

static void a_tangled_element_is_named_as_its_file_names_it(void **state) {
    (void)state;
    harness_write("six.inp", "*NODE\n1,0,0\n2,1,0\n3,0,1\n4,0.5,2\n5,0.5,0.5\n6,0,0.5\n"
                             "*ELEMENT,TYPE=CPE6\n77,1,2,3,4,5,6\n");
    harness_scene("{" LINEAR
                  ", 'static': {}, 'bodies': [{'mesh': 'sheet.msh'}, {'mesh': 'six.inp'}]}");
    harness_expect(RUN, 2, "bodies[1].mesh: element 77 is tangled");
}

int run_element_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_pull_on_the_end_gives_an_even_stress),
        HARNESS_TEST(suction_on_the_end_gives_an_even_stress),
        HARNESS_TEST(gravity_and_a_force_on_the_volume_stretch_a_bar_exactly),
        HARNESS_TEST(a_falling_body_has_no_strain),
        HARNESS_TEST(wedges_bend_rightly),
        HARNESS_TEST(a_box_that_cuts_cells_loads_what_it_holds),
        HARNESS_TEST(added_nodes_follow_all_the_bodies_own),
        HARNESS_TEST(nothing_locks_unless_the_order_is_1),
        HARNESS_TEST(plane_stress_has_its_thickness_and_its_modulus),
        HARNESS_TEST(a_tangled_element_is_named_as_its_file_names_it),
        HARNESS_TEST(a_set_of_faces_takes_pressure_on_those_alone)};
    return cmocka_run_group_tests_name("elements", tests, NULL, NULL);
}
