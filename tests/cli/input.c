// What the command accepts, and what it says about the rest.
#include "cli/harness.h"
#include "cli/suites.h"
#include "scene/scene.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONE_STEP "'time': {'dt': 0.01, 'steps': 1}"
#define WITH(keys) "{" BAR ", " ONE_STEP ", " keys "}"
#define PLANE(keys) "{'mesh': 'sheet.msh', " RUBBER ", " ONE_STEP ", " keys "}"
#define LISTING(entries) "{" RUBBER ", " ONE_STEP ", 'bodies': [{'mesh': 'bar.msh'}, " entries "]}"
#define SECOND(keys) LISTING("{'mesh': 'bar.msh', " keys "}")
#define OBSTACLE(keys) WITH("'obstacles': [{" keys "}]")
#define MADE_OF(keys) "{'mesh': 'bar.msh', " ONE_STEP ", 'material': {" keys "}}"

static const struct {
    const char *scene, *message;
} BAD_SCENES[] = {
    {"", "scene.json:1:0: not a valid JSON scene"},
    {"[]", "expected an object"},
    {"{\n// soft\n}", "JSON has no comments"},
    {WITH("'scale': 1, 'scale': 2"), "duplicate object key"},
    {WITH("'gravty': [0, 0, 0]"), "unknown key \"gravty\"; did you mean \"gravity\"?"},
    {WITH("'Pins': []"), "did you mean \"pins\"?"},
    {WITH("'qqq': 1"), "choose from mesh, scale"},
    {WITH("'version': 2, 'fluids': []"), "version: this release reads scenes up to version 1"},
    {WITH("'static': {}"), "not both"},
    {WITH("'method': 'newtn'"), "method: unknown value \"newtn\"; did you mean \"newton\"?"},
    {WITH("'gravity': [0, -9.81]"), "gravity: expected [x, y, z]"},
    {WITH("'scale': 0"), "scale: expected a positive number"},
    {WITH("'pins': [{'axes': 'x'}]"), "pins[0]: needs a \"box\" or a \"set\""},
    {WITH("'pins': [{'box': [[2, 2, 2], [3, 3, 3]]}]"), "pins[0]: selects no vertex"},
    {WITH("'pins': [{'box': [[4, 4, -1], [6, 6, 1]]}]"), "pins[0]: selects no vertex"},
    {WITH("'pins': [{'box': [[1, 0, 0], [0, 1, 1]]}]"), "pins[0].box: the low corner's x"},
    {WITH("'pins': [{" LEFT_END ", 'axes': 'xw'}]"), "pins[0].axes: expected some of"},
    {WITH("'pins': [{" LEFT_END ", 'axes': 'x', 'translate': [0, 1, 0]}]"), "moves along y"},
    {WITH("'pins': [{" LEFT_END ", 'rotate': {'centre': 0}}]"),
     "pins[0].rotate: unknown key \"centre\"; did you mean \"center\"?"},
    {WITH("'pins': [{" LEFT_END "}, {" LEFT_END ", 'translate': [1, 0, 0]}]"),
     "pins[1]: pins[0] also holds"},
    {WITH("'materials': [{'group': 'hart'}]"), "did you mean \"hard\"?"},
    {WITH("'materials': [{'group': 7}]"),
     "materials[0].group: unknown group \"7\"; choose from 1, 2"},
    {WITH("'materials': [{'group': 2}, {'group': 'hard'}]"), "already has this group"},
    {WITH("'obstacles': [{'plane': {'point': [0, 0, 0], 'normal': [0, 0, 0]}}]"),
     "obstacles[0].plane.normal"},
    {WITH("'springs': [{'between': [[0, 0, 0], [0, 0, 0.01]], 'stiffness': 1}]"),
     "both points are nearest"},
    {WITH("'pins': [{" LEFT_END ", 'curve': []}]"), "pins[0].curve: needs at least one"},
    {WITH("'pins': [{" LEFT_END ", 'curve': [0, 1]}]"), "pins[0].curve[0]: expected [time, share]"},
    {WITH("'pins': [{" LEFT_END ", 'curve': [[1, 0], [1, 1]]}]"),
     "pins[0].curve[1]: the times must rise, and 1 follows 1"},
    {WITH("'pins': [{" LEFT_END ", 'translate': [1, 0, 0]}, {" LEFT_END ", 'translate': [1, 0, 0], "
          "'curve': [[0, 0], [0.001, 0.2], [0.002, 0.2], [0.01, 1]]}]"),
     "pins[1]: pins[0] also holds"},
    {OBSTACLE("'box': [[0, 0, 0], [1, 1, 1]], 'curve': [[0, 1e9]], 'rotate': {'axis': [0, 0, 1], "
              "'center': [0, 0, 0], 'degrees': 1}"),
     "obstacles[0].rotate.degrees: 1e+09 is past the limit"},
    {WITH("'gravity': {'curve': [[0, 1]]}"), "gravity.acceleration: missing"},
    {WITH("'forces': [{" LEFT_END ", 'force': [1, 0, 0], 'curve': [[0, 1e99]]}]"),
     "forces[0].curve[0][1]: expected a number from -1e50"},
    {WITH("'probes': [0, 0, 0]"), "probes[0]: expected [x, y, z]"},
    {WITH("'probes': [[1e300, 0, 0]]"), "probes[0]: is too far from the bodies"},
    {WITH("'picture': {'field': 'stres_xx'}"),
     "picture.field: unknown value \"stres_xx\"; did you"},
    {WITH("'picture': {'range': [1, 1]}"), "picture.range: the low end, 1, must be below"},
    {WITH("'picture': {'deformation': -1}"), "picture.deformation: expected a number from 0"},
    {WITH("'picture': {'camera': {'from': [0, 0, 1], 'up': [0, 0, -2]}}"),
     "picture.camera.up: lies along \"from\""},
    {WITH("'collisions': 0"), "collisions: expected true or false, not 0"},
    {WITH("'friction': -1"), "friction: expected a number from 0"},
    {WITH("'bodies': [{'mesh': 'bar.msh'}]"),
     "mesh: describes one body, so it belongs in an entry"},
    {"{" ONE_STEP ", 'bodies': []}", "bodies: needs at least one entry"},
    {"{" ONE_STEP ", 'bodies': [{'mesh': 'bar.msh'}]}", "bodies[0].material: missing"},
    {LISTING("3"), "bodies[1]: expected an object"},
    {LISTING("{}"), "bodies[1].mesh: missing"},
    {LISTING("{'mesh': 'absent.msh'}"), "bodies[1].mesh: absent.msh"},
    {LISTING("{'mesh': 'sheet.msh'}"), "bodies[1].mesh: sheet.msh has 2 dimensions"},
    {SECOND("'translat': [0, 0, 1]"), "bodies[1]: unknown key \"translat\"; did you mean"},
    {SECOND("'rotate': {'axis': [0, 0, 1], 'degrees': 1}"), "bodies[1].rotate.center: missing"},
    {SECOND("'material': {'young': 0}"), "bodies[1].material.young: expected a positive"},
    {SECOND("'translate': [2, 0, 0], 'pins': [{" LEFT_END "}]"),
     "bodies[1].pins[0]: selects no vertex; the mesh, once scaled and placed, spans [2, 0, 0]"},
    {SECOND("'pins': [{" LEFT_END "}, {" LEFT_END ", 'translate': [1, 0, 0]}]"),
     "bodies[1].pins[1]: pins[0] also holds"},
    {"{" BAR ", 'static': {}, 'angular_velocity': [0, 0, 1]}",
     "angular_velocity: has no meaning in a static scene"},
    {"{'mesh': 'sheet.msh', " RUBBER ", " ONE_STEP ", 'angular_velocity': [1, 0, 0]}",
     "angular_velocity: must lie along z"},
    {OBSTACLE("'friction': 1"), "obstacles[0]: needs one of \"plane\""},
    {OBSTACLE("'box': 1, 'mesh': 1"), "obstacles[0]: needs only one of"},
    {OBSTACLE("'box': [[0, 0, 0], [1, 0, 1]]"), "obstacles[0].box: has no thickness along y"},
    {OBSTACLE("'box': [[0, 0, 0], [1, 1, 1]], 'scale': 2"), "scale: only goes with a \"mesh\""},
    {OBSTACLE("'capsule': {'ends': [[0, 0, 0]], 'radius': 1}"),
     "capsule.ends: expected two points"},
    {OBSTACLE("'box': [[0, 0, 0], [1, 1e300, 1]]"), "box[1]: expected coordinates of at most"},
    {OBSTACLE("'mesh': 'absent.obj'"), "obstacles[0].mesh: absent.obj"},
    {"{'mesh': 'sheet.msh', " RUBBER ", " ONE_STEP ", 'obstacles': [{'mesh': 'bar.msh'}]}",
     "bar.msh has 3 dimensions, and the bodies have 2"},
    {MADE_OF("'youngs_modulus': 1"), "did you mean \"young\"?"},
    {MADE_OF("'young': '0,01'"), "material.young: expected a number, not \"0,01\""},
    {MADE_OF("'young': 1, 'poisson': 0.5, 'density': 1"), "material.poisson: must be above -1"},
    {MADE_OF("'young': 1, 'poisson': 0"), "material.density: missing"},
    {MADE_OF("'model': 'yeoh', 'young': 1"), "material.young: the model \"yeoh\" takes c10, c20"},
    {MADE_OF("'young': 1, 'bulk': 1"),
     "material.bulk: the model \"stable-neo-hookean\" takes young"},
    {MADE_OF("'model': 'yeoh', 'c10': 1"), "material.bulk: missing"},
    {MADE_OF("'model': 'mooney-rivlin', 'c10': 1, 'c01': -2, 'bulk': 1"),
     "material: its shear modulus at rest is -2"},
    {MADE_OF("'model': 'ogden', 'mu': 1"), "material.mu: expected a list"},
    {MADE_OF("'model': 'ogden', 'mu': [1, 2], 'alpha': [2]"), "material.alpha: needs a list of as"},
    {MADE_OF("'model': 'ogden', 'mu': [1], 'alpha': [0]"), "material.alpha[0]: must not be zero"},
    {WITH("'materials': [{'group': 2, 'model': 'yeoh'}]"), "materials[0].c10: missing"},
    {WITH("'materials': [{'group': 2, 'fibre': {'direction': [0, 0, 0]}}]"),
     "materials[0].fibre.direction: expected a direction"},
    {WITH("'materials': [{'group': 2, 'fibre': {'direction': [1, 0, 0], 'stiffness': -1}}]"),
     "materials[0].fibre.stiffness: expected a number from 0"},
    {WITH("'order': 3"), "order: expected a whole number from 1 to 2"},
    {WITH("'plane_stress': {'thickness': 1}"), "plane_stress: is for a plane mesh, and bar.msh"},
    {"{'mesh': 'sheet.msh', " RUBBER ", " ONE_STEP ", 'plane_stress': {}}",
     "plane_stress.thickness: missing"},
    {WITH("'pressures': [{" LEFT_END "}]"), "pressures[0].pressure: missing"},
    {WITH("'pressures': [{'box': [[0.5, 0, 0], [0.5, 1, 1]], 'pressure': 1}]"),
     "pressures[0]: selects 9 vertices, but no face of the boundary"},
    {WITH("'modes': 1.5"), "modes: expected a whole number from 0 to 200"},
    {WITH("'modes': 28, 'pins': [{'box': [[0, 0, 0], [0.95, 1, 1]]}]"),
     "modes: the bodies have only 27 coordinates that are free"},
    {WITH("'tolerance': 1"), "tolerance: is relative and must be below 1"},
    {WITH("'springs': [{'between': [[0, 0, 0]]}]"), "springs[0].between: expected two points"},
    {WITH("'picture': {'range': [1]}"), "picture.range: expected [low, high]"},
    {"{'mesh': '\xe9'}", "save the scene as UTF-8"},
    {PLANE("'pins': [{" LEFT_END ", 'axes': 'z'}]"), "names no axis of this 2-dimensional mesh"},
    {PLANE("'rotate': {'axis': [1, 0, 0], 'center': [0, 0], 'degrees': 1}"), "must lie along z"},
    {PLANE("'picture': {'camera': {'from': [1, 0, 0]}}"), "a plane mesh is always seen along z"},
    {WITH("'modes': 201"), "modes: expected a whole number from 0 to 200"},
    {"{" BAR "}", "needs either \"time\" or \"static\""},
    {"{" BAR ", 'time': {'dt': 1, 'steps': 1e12}}", "time.steps: expected a whole number"},
    {"{'mesh': 'absent.msh', " RUBBER ", " ONE_STEP "}", "absent.msh"},
    {"{'mesh': 'sheet.msh', " RUBBER ", " ONE_STEP ", 'gravity': [0, 0, -1]}", "two-dimensional"}};

static void scene_errors_name_the_key_and_the_cause(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof BAD_SCENES / sizeof *BAD_SCENES; i++) {
        scene_message message;
        harness_scene("%s", BAD_SCENES[i].scene);
        assert_null(scene_read("scene.json", &message));
        if (!strstr(message.text, BAD_SCENES[i].message)) {
            fail_msg("expected \"%s\" in: %s", BAD_SCENES[i].message, message.text);
        }
    }
}

// The entries are zeros, so that any other message would show that one was read first.
static void long_lists_are_refused_before_their_entries(void **state) {
    (void)state;
    static const struct {
        const char *before, *after, *name;
        int limit;
    } lists[] = {{"'obstacles':", "", "obstacles", 1000},
                 {"'probes':", "", "probes", 1000},
                 {"'springs':", "", "springs", 10000},
                 {"'materials':", "", "materials", 1000},
                 {"'pins':", "", "pins", 1000},
                 {"'forces':", "", "forces", 1000},
                 {"'pressures':", "", "pressures", 1000},
                 {"'attach':", "", "attach", 1000},
                 {"'gravity': {'curve':", "}", "gravity.curve", 100000}};
    static char zeros[2 * 100000 + 1];
    for (size_t i = 0; i + 1 < sizeof zeros; i++) {
        zeros[i] = i % 2 ? ',' : '0';
    }
    for (size_t k = 0; k < sizeof lists / sizeof *lists; k++) {
        char expected[80];
        const int limit = lists[k].limit;
        harness_scene(WITH("%s [%.*s0]%s"), lists[k].before, 2 * limit, zeros, lists[k].after);
        snprintf(expected, sizeof expected, "%s: %d entries; the limit is %d", lists[k].name,
                 limit + 1, limit);
        scene_message message;
        assert_null(scene_read("scene.json", &message));
        assert_non_null(strstr(message.text, expected));
    }
}

static uint32_t fingerprint_of(const char *path) {
    scene_message message = {""};
    scene_description *scene = scene_read(path, &message);
    assert_string_equal(message.text, "");
    const uint32_t fingerprint = scene->fingerprint;
    scene_free(scene);
    return fingerprint;
}

static void a_scene_saved_another_way_is_the_same_scene(void **state) {
    (void)state;
    harness_scene("{" BAR ", " ONE_STEP "}");
    assert_int_equal(mkdir("scenes", 0777), 0);
    harness_write("scenes/other.json",
                  "\xef\xbb\xbf{\r\n'time': {'steps': 1.0, 'dt': 1E-2},\r\n\r\n" RUBBER
                  ",\t'mesh': '../bar.msh'}\r\n");
    assert_int_equal(fingerprint_of("scenes/other.json"), fingerprint_of("scene.json"));
}

static void a_box_includes_bounds_that_scaling_rounds(void **state) {
    (void)state;
    scene_message message;
    harness_scene(
        WITH("'scale': 3, 'pins': [{'box': [[0.3, -1e300, -1e300], [0.3, 1e300, 1e300]]}]"));
    scene_description *scene = scene_read("scene.json", &message);
    assert_non_null(scene);
    assert_int_equal(scene->pins.count, 9); // although 3 * 0.1 > 0.3
    scene_free(scene);
}

static void an_oversized_scene_is_refused(void **state) {
    (void)state;
    harness_scene("{}");
    assert_int_equal(truncate("scene.json", 1L << 30), 0);
    harness_expect("run scene.json", 2, "at most 4 MiB");
    assert_false(harness_exists("out"));
}

static void a_folder_that_another_run_holds_is_refused(void **state) {
    (void)state;
    harness_scene("{" BAR ", " ONE_STEP "}");
    assert_int_equal(mkdir("out", 0777), 0);
    const int held = open("out", O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(held, LOCK_EX), 0);
    harness_expect("run scene.json --out out", 2, "another condense is writing to out");
    assert_false(harness_exists("out/frame_0000.vtu"));
    close(held);
}

static void flat_elements_are_refused_by_number_or_dropped(void **state) {
    (void)state;
    harness_write("flat.node", "5 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 1 0\n");
    harness_write("flat.ele", "2 4 0\n1 1 2 3 4\n2 1 2 3 5\n");
    harness_scene("{'mesh': 'flat.node', " RUBBER ", " ONE_STEP "}");
    harness_expect("run scene.json", 2, "flat elements: 1 (numbers 2)");
    harness_expect("info flat.node --json", 0, "");
    const json_t *flat = json_object_get(harness_json("output"), "degenerate_elements");
    assert_int_equal(json_integer_value(json_array_get(flat, 0)), 2);
    harness_scene("{'mesh': 'flat.node', 'flat_elements': 'drop', " RUBBER ", " ONE_STEP "}");
    harness_expect("run scene.json", 0, "flat elements dropped: 1");
    assert_int_equal(harness_number(harness_json("out/scene/summary.json"), "elements"), 1);
}

static void bad_command_lines_exit_with_2(void **state) {
    (void)state;
    harness_scene("{" BAR ", " ONE_STEP "}");
    harness_expect("", 2, "Usage");
    harness_expect("walk scene.json", 2, "unknown command \"walk\"");
    harness_expect("run", 2, "takes one scene file");
    harness_expect("run absent.json", 2, "absent.json: No such file");
    harness_expect("run scene.json --fast", 2, "--fast");
    harness_expect("run scene.json --json", 2, "run does not take --json");
    harness_expect("run scene.json --threads 0", 2, "--threads");
    harness_expect("run scene.json --method best", 2, "\"best\"");
    harness_expect("run scene.json --out bar.msh", 2, "Not a directory");
    harness_expect("compare scene.json --seconds 0,01", 2, "\"0,01\"");
    harness_expect("info scene.json", 2, "scene.json");
    harness_expect("--help", 0, "Examples");
    harness_expect("--version", 0, solver_version());
}

static void info_counts_the_mesh(void **state) {
    (void)state;
    harness_expect("info bar.msh", 0, "2 \"hard\" (120)");
    harness_expect("info bar.msh --json", 0, "");
    const json_t *facts = harness_json("output");
    assert_int_equal(harness_number(facts, "vertices"), 11 * 3 * 3 + 1);
    assert_int_equal(harness_number(facts, "elements"), 10 * 2 * 2 * 6);
    assert_int_equal(harness_number(facts, "unused_vertices"), 1);
    assert_near(harness_number(facts, "abs_volume"), 0.04, 1e-12);
}

int run_input_tests(void) {
    const struct CMUnitTest tests[] = {HARNESS_TEST(scene_errors_name_the_key_and_the_cause),
                                       HARNESS_TEST(long_lists_are_refused_before_their_entries),
                                       HARNESS_TEST(a_scene_saved_another_way_is_the_same_scene),
                                       HARNESS_TEST(a_box_includes_bounds_that_scaling_rounds),
                                       HARNESS_TEST(an_oversized_scene_is_refused),
                                       HARNESS_TEST(a_folder_that_another_run_holds_is_refused),
                                       HARNESS_TEST(flat_elements_are_refused_by_number_or_dropped),
                                       HARNESS_TEST(bad_command_lines_exit_with_2),
                                       HARNESS_TEST(info_counts_the_mesh)};
    return cmocka_run_group_tests_name("input", tests, NULL, NULL);
}
