// The command against other programs' results, on outside meshes. With the argument "slow", it runs
// the large scenes with Newton's method instead.
#include "cli/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The other programs had no collisions.
static void run_scene(json_t *scene, const char *method) {
    char arguments[256];
    json_object_set_new(scene, "collisions", json_false());
    assert_int_equal(json_dump_file(scene, "scene.json", 0), 0);
    snprintf(arguments, sizeof arguments, "run scene.json --out out --every 1000 --method %s",
             method);
    harness_expect(arguments, 0, "");
}

static double largest_of(const double *numbers, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(numbers[i]));
    }
    return largest;
}

static void check_large_scenes(const char *method) {
    static const struct {
        const char *path;
        double displacement; // the largest component, by an independent code
    } SCENES[] = {{"scenes/dinosaur.json", 1.5025},
                  {"scenes/rod.json", 0.86925},
                  {"scenes/octopus.json", 0.16532},
                  {"scenes/sphere.json", 0.78834},
                  {"scenes/frog.json", 1.7819}};
    for (size_t i = 0; i < sizeof SCENES / sizeof *SCENES; i++) {
        json_t *scene = harness_outside_scene(SCENES[i].path);
        run_scene(scene, method);
        const double tolerance = harness_number(scene, "force_tolerance");
        for (int step = 1; step <= 30; step++) {
            assert_true(harness_number(harness_step("out", step), "residual") <= tolerance);
        }
        size_t count = 0;
        const double *displacements = harness_array("out", 30, "displacement", &count);
        assert_near(largest_of(displacements, count), SCENES[i].displacement,
                    1e-3 * SCENES[i].displacement);
    }
}

static void cc_matches_an_independent_code(void **state) {
    (void)state;
    check_large_scenes("cc");
}

static void newton_matches_an_independent_code(void **state) {
    (void)state;
    check_large_scenes("newton");
}

// Compares with columns 2 to 4 of a table with a heading, within a share of the largest number.
static void check_table(const char *path, const double *found, size_t count, double share) {
    const double tolerance = share * largest_of(found, count);
    char *place = (char *)harness_read(path, NULL);
    for (size_t i = 0; i < count; i++) {
        place = i % 3 == 0 ? strchr(strchr(place, '\n'), ',') : place;
        assert_near(found[i], strtod(place + 1, &place), tolerance);
    }
}

static void check_reference(const char *folder) {
    assert_int_equal(symlink(folder, "case"), 0);
    json_t *scene = harness_json("case/scene.json");
    json_object_set_new(scene, "mesh", json_string("case/mesh.msh"));
    for (int variant = 0; variant < 4; variant++) {
        const bool tight = variant / 2;
        if (tight) {
            json_object_set_new(scene, "tolerance", json_real(1e-9));
        }
        run_scene(scene, variant % 2 ? "newton" : "cc");
        size_t count = 0;
        const double *displacements = harness_array("out", 10, "displacement", &count);
        check_table("case/displacement.csv", displacements, count, tight ? 1e-5 : 1e-3);
        double reactions[6];
        count = json_array_size(json_object_get(scene, "pins")) > 1 ? 6 : 3;
        for (size_t i = 0; i < count; i++) {
            reactions[i] = harness_reaction(harness_step("out", 10), (int)i / 3, (int)i % 3);
        }
        check_table("case/reaction.csv", reactions, count, tight ? 1e-5 : 1e-3);
    }
}

static void a_cantilever_agrees_with_calculix(void **state) {
    (void)state;
    check_reference(SHARED_DIR "/reference/cantilever");
}

static void a_stretched_cylinder_agrees_with_calculix(void **state) {
    (void)state;
    check_reference(SHARED_DIR "/reference/stretched_cylinder");
}

int main(int count, char **words) {
    const struct CMUnitTest quick[] = {HARNESS_TEST(cc_matches_an_independent_code),
                                       HARNESS_TEST(a_cantilever_agrees_with_calculix),
                                       HARNESS_TEST(a_stretched_cylinder_agrees_with_calculix)};
    const struct CMUnitTest slow[] = {HARNESS_TEST(newton_matches_an_independent_code)};
    if (!harness_exists(SHARED_DIR "/scenes")) {
        return 77;
    }
    return count > 1 && strcmp(words[1], "slow") == 0 ? cmocka_run_group_tests(slow, NULL, NULL)
                                                      : cmocka_run_group_tests(quick, NULL, NULL);
}
