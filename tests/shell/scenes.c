// Sheets in scenes, through the command.
#include "cli/harness.h"

#include <gd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RUN "run scene.json --out out"
#define ALL "'box': [[-9, -9, -9], [9, 9, 9]]"
#define FOIL "'material': {'young': 1e6, 'poisson': 0, 'density': 1000}"
#define SHEET "'mesh': 'sheet.msh', " FOIL
#define STEP "'time': {'dt': 0.01, 'steps': 1}"

// A unit sphere of quadrilaterals, most of which face inwards.
static void write_ball(void) {
    enum { RINGS = 16, ROUND = 32 };
    FILE *file = fopen("ball.obj", "w");
    assert_non_null(file);
    for (int k = ROUND; k < RINGS * ROUND; k++) {
        const int ring = k / ROUND;
        const double down = M_PI * ring / RINGS, round = 2 * M_PI * (k % ROUND) / ROUND;
        fprintf(file, "v %.17g %.17g %.17g\n", sin(down) * cos(round), sin(down) * sin(round),
                cos(down));
    }
    fputs("v 0 0 1\nv 0 0 -1\n", file);
    for (int k = 0; k < ROUND; k++) {
        const int a = k + 1, b = (k + 1) % ROUND + 1, last = (RINGS - 2) * ROUND;
        fprintf(file, "f -2 %d %d\nf -1 %d %d\n", a, b, last + a, last + b);
        for (int ring = 0; ring < last; ring += ROUND) {
            fprintf(file, "f %d %d %d %d\n", ring + a, ring + b, ring + ROUND + b,
                    ring + ROUND + a);
        }
    }
    fclose(file);
}

// p = 4 t / R (1 / s - 1 / s^7) (c10 + c01 s^2), for a stretch s. The stress is p R s^3 / 2 t.
static void a_balloon_inflates_as_its_rubber_says(void **state) {
    (void)state;
    const double s = 1.25, t = 0.01, pressure = 4 * t * (1 / s - pow(s, -7)) * (2e5 + 1e5 * s * s);
    write_ball();
    harness_scene("{'mesh': 'ball.obj', 'shell': {'thickness': %g}, 'material': {'model': "
                  "'mooney-rivlin', 'c10': 2e5, 'c01': 1e5, 'bulk': 1e9, 'density': 1000}, "
                  "'pressures': [{" ALL ", 'pressure': %.17g}], 'time': {'dt': 0.2, 'steps': 12}, "
                  "'probes': [[1, 0, 0], [0, 0, -1]]}",
                  t, pressure);
    harness_expect(RUN, 0, "");
    assert_near(harness_probe(harness_step("out", 12), 0, 0) / (s - 1), 1, 0.02);
    assert_near(harness_probe(harness_step("out", 12), 1, 2) / (s - 1), -1, 0.03);
    size_t count;
    const double *stresses = harness_array("out", 12, "von_mises", &count);
    assert_near(stresses[count / 2 + 16] / (pressure * pow(s, 3) / (2 * t)), 1, 0.03);
}

// The pins hold its first half, so it is a cantilever of length 1/2 with D b = 1e6 0.01^3 0.2 / 12.
static void pinned_triangles_clamp_and_loads_spread(void **state) {
    (void)state;
    const char *loads[] = {"'forces': [{'box': [[1, -1, -1], [1, 1, 1]], 'force': [0, 0, 1e-4]}]",
                           "'forces': [{'box': [[0.5, -1, -1], [1, 1, 1]], 'force': [0, 0, 1e-4]}]",
                           "'pressures': [{'box': [[0.5, -1, -1], [1, 1, 1]], 'pressure': 1e-3}]"};
    harness_write_grid("sheet.msh", 2, 8);
    harness_write_box("quads.vtk", CONDENSE_QUAD8, 40, (double[]){1, 0.2, 0});
    for (int k = 0; k < 6; k++) {
        harness_scene("{'mesh': '%s', " FOIL
                      ", 'shell': {'thickness': 0.01}, 'static': {}, 'probes': [[1, 0.1, 0]], "
                      "'pins': [{'box': [[0, -1, -1], [0.5, 1, 1]]}], %s}",
                      k < 3 ? "sheet.msh" : "quads.vtk", loads[k % 3]);
        harness_expect(RUN, 0, "");
        assert_near(harness_probe(harness_step("out", 1), 0, 2) / (1e-4 * 0.125 * 60),
                    k % 3 == 0 ? 1.0 / 3 : 1.0 / 8, 2e-3);
    }
}

static void a_sheet_follows_the_solid_that_it_is_attached_to(void **state) {
    (void)state;
    harness_scene("{'bodies': [{" SHEET
                  ", 'shell': {'thickness': 0.001}, 'translate': [1.02, 0, 0.1], 'attach': "
                  "[{'box': [[1, -1, -1], [1.03, 1, 1]], 'body': 1}]}, "
                  "{" BAR ", 'pins': [{" ALL
                  ", 'rotate': {'axis': [0, 1, 0], 'center': [0, 0, 0.1], 'degrees': -90}, "
                  "'curve': [[0, 0], [2, 1]]}]}], 'collisions': false, "
                  "'gravity': [0, 0, -10], 'time': {'dt': 0.25, 'steps': 40}, 'probes': [[1.02, 0, "
                  "0.1], [2.02, 0, 0.1]]}");
    harness_expect(RUN, 0, "");
    const json_t *last = harness_step("out", 40);
    assert_near(harness_probe(last, 0, 0), -1.02, 1e-4);
    assert_near(harness_probe(last, 0, 2), 1.02, 1e-4);
    assert_near(harness_probe(last, 1, 2), 0.02, 0.02);
    assert_near(harness_reaction(last, 0, 2), 10 * (40 + 0.2), 0.05);

    // The sheet's cells come first, and only they are stressed.
    size_t count;
    const double *stresses = harness_array("out", 40, "von_mises", &count);
    const size_t triangles = harness_load("scene.json")->offsets[1].element;
    for (size_t cell = 0; cell < count; cell++) {
        assert_true(cell < triangles ? stresses[cell] > 10 : stresses[cell] < 1e-3);
    }
}

// The sheet is solved apart within each iteration, so the solid's basis lasts.
static void a_flag_does_not_wear_out_its_poles_basis(void **state) {
    (void)state;
    enum { STEPS = 12 };
    harness_write_grid("bar.msh", 3, 6);
    harness_write_grid("sheet.msh", 2, 6);
    harness_scene("{'bodies': [{" BAR ", 'pins': [{" LEFT_END "}]}, {" SHEET
                  ", 'shell': {'thickness': 0.0002}, 'translate': [1.01, 0, 0.1], 'attach': "
                  "[{'box': [[1, -1, -1], [1.02, 1, 1]], 'body': 0}]}], "
                  "'collisions': false, 'gravity': [0, 0, -3], 'time': {'dt': 0.05, 'steps': %d}, "
                  "'probes': [[2, 0, 0.1]]}",
                  STEPS);
    harness_expect(RUN, 0, "");
    harness_expect("run scene.json --out exact --method newton", 0, "");
    double factorizations = 0;
    for (int step = 2; step <= STEPS; step++) {
        factorizations += harness_number(harness_step("out", step), "factorizations");
    }
    assert_true(factorizations <= 4);
    assert_near(harness_probe(harness_step("out", STEPS), 0, 2),
                harness_probe(harness_step("exact", STEPS), 0, 2), 1e-3);
}

static void a_sheet_rests_on_a_solid_at_half_its_thickness(void **state) {
    (void)state;
    harness_scene("{'bodies': [{" BAR ", 'pins': [{" ALL "}]}, {" SHEET
                  ", 'scale': 0.8, 'shell': {'thickness': 0.02}, 'translate': [0.1, 0.02, 0.25]}], "
                  "'friction': 0.5, 'gravity': [0, 0, -10], 'time': {'dt': 0.02, 'steps': 20}, "
                  "'probes': [[0.5, 0.1, 0.25]]}");
    harness_expect(RUN, 0, "");
    assert_near(harness_probe(harness_step("out", 20), 0, 2), -0.04, 0.003);
}

// Two quadrilaterals of opposite windings, whose u runs along y, with a seam between them.
static void write_patch(void) {
    harness_write("patch.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 0 1 0\nv 1 1 0\nv 2 1 0\n"
                               "vt 0 0\nvt 0 0.25\nvt 1 0.25\nvt 1 0\nvt 0 0.5\nvt 0 0.75\nvt 1 "
                               "0.75\nvt 1 0.5\nf 1/1 2/2 5/3 4/4\nf 2/5 5/8 6/7 3/6\n");
}

static double texture_v(double x, bool second_face) { return 0.25 * (x + second_face); }

static void textures_are_kept_and_give_the_warp(void **state) {
    (void)state;
    write_patch();
    harness_scene("{'mesh': 'patch.obj', 'shell': {'thickness': 0.1, 'warp': 9e6}, 'material': "
                  "{'young': 1e6, 'poisson': 0, 'density': 1}, " STEP
                  ", 'pins': [{'box': [[0, 0, 0], [2, 0, 0]]}, {'box': [[0, 1, 0], [2, 1, 0]], "
                  "'translate': [0, 1e-6, 0]}]}");
    harness_expect(RUN " --surfaces", 0, "");
    assert_near(harness_reaction(harness_step("out", 1), 1, 1), 1e7 * 0.2 * 1e-6, 0.01);

    size_t count;
    const double *of_vertices = harness_array("out", 1, "texture_coordinates", &count);
    assert_int_equal(count, 12);
    assert_near(of_vertices[2 * 5], 1, 0);
    assert_near(of_vertices[2 * 5 + 1], 0.75, 0);
    char message[256];
    condense_mesh *saved = condense_mesh_read("out/surface_0000.obj", message, sizeof message);
    assert_non_null(saved);
    assert_non_null(saved->texture);
    const double *of_corners = harness_array("out", 1, "corner_texture", &count);
    for (int k = 0; k < 12; k++) {
        const double *point = saved->positions + 2 * saved->elements[k];
        assert_near(saved->texture[2 * k], point[1], 0);
        assert_near(saved->texture[2 * k + 1], texture_v(point[0], k >= 6), 0);
        assert_near(of_corners[2 * k + 1], texture_v(point[0], k >= 6), 0);
    }
    condense_mesh_free(saved);
}

// The blue of the middle pixel, seen from above or from below.
static double brightness_from(int z) {
    harness_scene("{" SHEET ", 'shell': {'thickness': 0.01}, " STEP
                  ", 'picture': {'camera': {'from': [0, 0, %d], 'up': [0, 1, 0]}}}",
                  z);
    harness_expect(RUN, 0, "");
    gdImagePtr image = gdImageCreateFromFile("out/picture.png");
    assert_non_null(image);
    const int colour = gdImageGetTrueColorPixel(image, 400, 300);
    gdImageDestroy(image);
    assert_true(gdTrueColorGetBlue(colour) > gdTrueColorGetRed(colour) + 30);
    return gdTrueColorGetBlue(colour);
}

static void a_picture_shows_the_back_darker(void **state) {
    (void)state;
    assert_true(brightness_from(-1) < 0.9 * brightness_from(1));
}

static void a_run_resumes(void **state) {
    (void)state;
    write_patch();
    harness_scene(
        "{'mesh': 'patch.obj', 'shell': {'thickness': 0.001, 'strain_limit': 0.05}, 'material': "
        "{'young': 1e4, 'poisson': 0.3, 'density': 500, 'damping': 0.01}, "
        "'gravity': [0, 0, -10], 'pins': [{" LEFT_END
        "}], 'time': {'dt': 0.02, 'steps': 12}, 'tolerance': 1e-9, 'probes': [[2, 1, 0]]}");
    harness_expect(RUN, 0, "");
    const double drop = harness_probe(harness_step("out", 12), 0, 2);
    for (int step = 7; step <= 12; step++) {
        char name[32];
        snprintf(name, sizeof name, "out/frame_%04d.vtu", step);
        assert_int_equal(remove(name), 0);
    }
    harness_expect(RUN " --resume", 0, "after step 6");
    assert_true(drop < -0.2);
    assert_near(harness_probe(harness_step("out", 12), 0, 2), drop, 1e-8);
}

static void bad_keys_are_named(void **state) {
    (void)state;
    const char *cases[][2] = {
        {SHEET ", 'shell': {}", "shell.thickness"},
        {SHEET ", 'shell': {'thickness': 1, 'strainlimit': 1}", "did you mean \"strain_limit\""},
        {SHEET ", 'shell': {'thickness': 1, 'warp': 1}", "need a \"warp_direction\""},
        {SHEET ", 'shell': {'thickness': 1}, 'order': 2", "a sheet has triangles of order 1"},
        {SHEET ", 'shell': {'thickness': 1}, 'attach': [{" ALL ", 'body': 0}]",
         "attach[0].body: must be the index of a solid"},
        {SHEET ", 'shell': {'thickness': 1}, 'materials': [{'group': 1, 'model': 'linear'}]",
         "cannot have the model \"linear\""},
        {BAR ", 'shell': {'thickness': 1}", "is a solid, and \"shell\" needs a surface"},
        {BAR ", 'attach': [{" ALL ", 'body': 0}]", "attach: is for a body with \"shell\""}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        harness_scene("{%s, " STEP "}", cases[k][0]);
        harness_expect(RUN, 2, cases[k][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(a_balloon_inflates_as_its_rubber_says),
        HARNESS_TEST(pinned_triangles_clamp_and_loads_spread),
        HARNESS_TEST(a_sheet_follows_the_solid_that_it_is_attached_to),
        HARNESS_TEST(a_flag_does_not_wear_out_its_poles_basis),
        HARNESS_TEST(a_sheet_rests_on_a_solid_at_half_its_thickness),
        HARNESS_TEST(textures_are_kept_and_give_the_warp),
        HARNESS_TEST(a_picture_shows_the_back_darker),
        HARNESS_TEST(a_run_resumes),
        HARNESS_TEST(bad_keys_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
