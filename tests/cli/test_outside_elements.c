// Second-order and hexahedral meshes against CalculiX's answers, at default settings. With the
// argument "slow", it runs the largest mesh instead.
#include "cli/harness.h"
#include "space/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define RUN "run scene.json --out out --every 1000"
#define DECKS "/usr/share/doc/calculix-ccx-test/examples/test"
#define STEEL(model)                                                                               \
    "'material': {'model': '" model "', 'young': 210000, 'poisson': 0.3, 'density': 1}"

// Returns the last step. CalculiX had no collisions.
static const json_t *run_outside(const char *name) {
    if (!harness_exists(SHARED_DIR "/reference")) {
        skip();
    }
    json_t *scene = harness_outside_scene(name);
    json_object_set_new(scene, "collisions", json_false());
    assert_int_equal(json_dump_file(scene, "scene.json", 0), 0);
    harness_expect(RUN, 0, "");
    return harness_step("out", harness_load("scene.json")->steps);
}

static void a_thin_plate_sinks_under_its_weight(void **state) {
    (void)state;
    run_outside("faults/quadratic_plate.json");
    size_t count = 0;
    const double *displacements = harness_array("out", 1, "displacement", &count);
    double lowest = 0;
    for (size_t i = 2; i < count; i += 3) {
        lowest = fmin(lowest, displacements[i]);
    }
    assert_near(lowest, -0.0531, 0.01 * 0.0531);
}

static void a_strip_of_cps3_is_in_plane_stress(void **state) {
    (void)state;
    assert_near(harness_reaction(run_outside("faults/plane_stress.json"), 2, 0), 210, 0.1);
}

static void assert_frequencies(const double *expected, int count) {
    for (int mode = 0; mode < count; mode++) {
        assert_near(harness_frequency("out", mode), expected[mode], 0.01 * expected[mode]);
    }
}

static void a_bracket_has_its_frequencies(void **state) {
    (void)state;
    run_outside("reference/bracket/scene.json");
    assert_frequencies((double[]){250.95, 432.81, 711.30, 2126.8}, 4);
}

// CalculiX's default tolerance stops it 0.9 mm short along x, at the answers in the case's notes.
// These are from some 300 more of its iterations at the same load, with moduli and pressure a
// million times greater, as it takes any force under 1e-6 for zero.
static void a_finger_curls(void **state) {
    (void)state;
    static const double STOPPED[2][3] = {{-34.601, 0, -34.628}, {-29.723, 0, -45.975}};
    static const double SETTLED[2][3] = {{-35.459, 0, -34.654}, {-30.717, 0, -46.148}};
    const json_t *last = run_outside("reference/finger/scene.json");
    for (int i = 0; i < 2; i++) {
        double found[3];
        for (int axis = 0; axis < 3; axis++) {
            found[axis] = harness_probe(last, i, axis);
            assert_near(found[axis], SETTLED[i][axis], 1e-3 * fabs(SETTLED[i][axis]));
        }
        assert_near(vector_distance(found, STOPPED[i]), 0,
                    0.02 * sqrt(vector_dot(STOPPED[i], STOPPED[i])));
    }
}

static void assert_mount_in_range(const char *name) {
    assert_near(4 * harness_reaction(run_outside(name), 0, 2), -1275, 125);
}

static void a_rubber_mount_does_not_lock(void **state) {
    (void)state;
    assert_mount_in_range("reference/mount/quadratic.json");
}

static void nor_does_it_on_linear_tets(void **state) {
    (void)state;
    assert_mount_in_range("reference/mount/linear.json");
}

// ---- The decks of CalculiX's own tests ----

static void unpack(const char *name, const char *extension, const char *to) {
    char path[256], block[4096];
    snprintf(path, sizeof path, DECKS "/%s.%s.gz", name, extension);
    gzFile packed = gzopen(path, "r");
    if (!packed) {
        skip();
    }
    FILE *file = fopen(to, "w");
    for (int size; (size = gzread(packed, block, sizeof block)) > 0;) {
        fwrite(block, 1, size, file);
    }
    fclose(file);
    gzclose(packed);
}

// `force` acts along y on each node of the set LAST, as in the deck.
static void run_deck(const char *name, const char *keys, double force) {
    unpack(name, "inp", "deck.inp");
    unpack(name, "dat.ref", "deck.dat");
    harness_scene("{'mesh': 'deck.inp', 'collisions': false, 'static': {}, %s}", keys);
    const condense_mesh *mesh = harness_load("scene.json")->mesh;
    const condense_mesh_set *last =
        condense_mesh_find_set(mesh->vertex_sets, mesh->vertex_set_count, "LAST", 0);
    json_t *scene = harness_json("scene.json"), *forces = json_array();
    for (int i = 0; force != 0 && i < last->count; i++) {
        const double *x = mesh->positions + 3 * last->members[i];
        json_t *point = json_pack("[fff]", x[0], x[1], x[2]);
        json_array_append_new(
            forces, json_pack("{s[Oo] s[ifi]}", "box", point, point, "force", 0, force, 0));
    }
    json_object_set_new(scene, "forces", forces);
    assert_int_equal(json_dump_file(scene, "scene.json", 0), 0);
    harness_expect(RUN, 0, "");
}

// Of every node, within a share of the largest. These decks number their nodes from 1, in order.
static void assert_displacements(double share) {
    size_t count = 0;
    const double *found = harness_array("out", 1, "displacement", &count);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(found[i]));
    }
    char *place = strchr(strstr(harness_read("deck.dat", NULL), "displacements"), '\n');
    for (size_t i = 0; i < count; i++) {
        if (i % 3 == 0) {
            assert_int_equal(strtol(place, &place, 10), i / 3 + 1);
        }
        assert_near(found[i], strtod(place, &place), share * largest);
    }
}

static void twenty_node_bricks_bend(void **state) {
    (void)state;
    run_deck("beam20p", STEEL("linear") ", 'pins': [{'set': 'CN7'}]", 1);
    assert_displacements(0.01);
    run_deck("beamnlp", STEEL("stvk") ", 'pins': [{'set': 'CN7'}]", 5);
    assert_displacements(0.01);
}

// The rollers agree with the deck's answer. Without them, a pull that follows the end leaves the
// bar all but free to lean. CalculiX stopped at a stress of 2.004, where the pressure is 2.
static void rubber_bricks_stretch_under_suction(void **state) {
    (void)state;
    run_deck("beamnh",
             "'material': {'model': 'mooney-rivlin', 'c10': 1.92505, 'bulk': 76.923077, 'density': "
             "1}, 'pins': [{'set': 'CN7', 'axes': 'z'}, {'box': [[0, 0, 0], [0, 1, 8]], 'axes': "
             "'x'}, {'box': [[0, 0, 0], [1, 0, 8]], 'axes': 'y'}], 'pressures': [{'set': 'LAST', "
             "'pressure': -2}]",
             0);
    assert_displacements(3e-3);
}

static void order_1_is_the_textbook_brick(void **state) {
    (void)state;
    run_deck("beam8p", STEEL("linear") ", 'order': 1, 'pins': [{'set': 'FIX'}]", 0.36);
    assert_displacements(1e-3);
}

static void one_layer_of_eight_node_bricks_has_its_frequencies(void **state) {
    (void)state;
    run_deck("dloadlinIf",
             "'material': {'young': 209000, 'poisson': 0.3, 'density': 7.85e-9}, 'pins': [{'set': "
             "'left'}], 'modes': 2",
             0);
    assert_frequencies((double[]){9.585428}, 1);
    // Beam theory gives 6.267 times the first. CalculiX is 0.6% above that, with consistent masses.
    assert_near(harness_frequency("out", 1), 6.267 * 9.585428, 0.01 * 60);
}

int main(int count, char **words) {
    const struct CMUnitTest quick[] = {
        HARNESS_TEST(a_thin_plate_sinks_under_its_weight),
        HARNESS_TEST(a_strip_of_cps3_is_in_plane_stress),
        HARNESS_TEST(a_bracket_has_its_frequencies),
        HARNESS_TEST(a_finger_curls),
        HARNESS_TEST(a_rubber_mount_does_not_lock),
        HARNESS_TEST(twenty_node_bricks_bend),
        HARNESS_TEST(rubber_bricks_stretch_under_suction),
        HARNESS_TEST(order_1_is_the_textbook_brick),
        HARNESS_TEST(one_layer_of_eight_node_bricks_has_its_frequencies)};
    const struct CMUnitTest slow[] = {HARNESS_TEST(nor_does_it_on_linear_tets)};
    if (!harness_exists(SHARED_DIR "/reference") && !harness_exists(DECKS)) {
        return 77;
    }
    return count > 1 && strcmp(words[1], "slow") == 0 ? cmocka_run_group_tests(slow, NULL, NULL)
                                                      : cmocka_run_group_tests(quick, NULL, NULL);
}
