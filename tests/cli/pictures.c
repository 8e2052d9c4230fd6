// A picture tells the bodies apart, and shows each obstacle where it is.
#include "cli/harness.h"
#include "cli/suites.h"

#include <gd.h>
#include <math.h>

#define RUN "run scene.json --out out"
#define AT_REST RUBBER ", 'collisions': false, 'time': {'dt': 0.01, 'steps': 1}"

enum { CAPTION_TOP = 610, BAR_LEFT = 836 };

typedef enum { BODY, STONE, OUTLINE } paint;

typedef struct {
    double count, x, y; // of pixels, and their mean place
    double aspect;      // their width over their height
} patch;

static bool is_paint(int colour, paint kind) {
    const int red = gdTrueColorGetRed(colour), blue = gdTrueColorGetBlue(colour);
    return kind == BODY ? blue - red > 30 : kind == STONE ? red - blue > 4 : blue < 70;
}

static patch find(paint kind) {
    gdImagePtr image = gdImageCreateFromFile("out/picture.png");
    assert_non_null(image);
    patch found = {0};
    double squares[2] = {0};
    for (int y = 0; y < CAPTION_TOP; y++) {
        for (int x = 0; x < BAR_LEFT; x++) {
            if (is_paint(gdImageGetTrueColorPixel(image, x, y), kind)) {
                found = (patch){found.count + 1, found.x + x, found.y + y, 0};
                squares[0] += x * x;
                squares[1] += y * y;
            }
        }
    }
    gdImageDestroy(image);
    const double x = found.x / found.count, y = found.y / found.count;
    return (patch){found.count, x, y,
                   sqrt((squares[0] / found.count - x * x) / (squares[1] / found.count - y * y))};
}

// The sheet's area is 0.2, which gives the picture's scale.
static void each_shape_has_its_area_at_its_last_pose(void **state) {
    (void)state;
    static const struct {
        const char *keys;
        double area, center[2];
    } SHAPES[] = {{"'sphere': {'center': [0.3, 0.5], 'radius': 0.1}", M_PI * 0.01, {-0.5, 0.3}},
                  {"'box': [[0, 0.3], [0.4, 0.5]]", 0.08, {-0.4, 0.2}},
                  {"'capsule': {'ends': [[0, 0.5], [0.4, 0.5]], 'radius': 0.1}",
                   0.08 + M_PI * 0.01,
                   {-0.5, 0.2}},
                  {"'mesh': 'raised.obj', 'scale': 0.1", 0.045, {-0.4, 0.1}}};
    harness_write("raised.obj", "v 0 3 0\nv 3 3 0\nv 0 6 0\nf 1 2 3\n");
    for (int i = 0; i < 4; i++) {
        harness_scene("{'mesh': 'sheet.msh', " AT_REST ", 'obstacles': [{%s, 'translate': [0.5, "
                      "0.4], 'rotate': {'center': [0, 0], 'degrees': 90}}]}",
                      SHAPES[i].keys);
        harness_expect(RUN, 0, "");
        const patch body = find(BODY), stone = find(STONE);
        const double scale = sqrt(body.count / 0.2);
        assert_near(stone.count / (scale * scale), SHAPES[i].area, 0.03 * SHAPES[i].area);
        assert_near(0.5 + (stone.x - body.x) / scale, SHAPES[i].center[0] + 0.5, 0.01);
        assert_near(0.1 - (stone.y - body.y) / scale, SHAPES[i].center[1] + 0.4, 0.01);
    }
}

static void a_line_parts_two_bodies_of_one_colour(void **state) {
    (void)state;
    harness_scene("{" AT_REST ", 'bodies': [{'mesh': 'sheet.msh'}, {'mesh': 'sheet.msh', "
                  "'translate': [0, 0.2]}]}");
    harness_expect(RUN, 0, "");
    const double scale = sqrt(find(BODY).count / 0.4);
    assert_near(find(OUTLINE).count / scale, 2.8 + 1, 0.2); // all round, and the seam
}

static void a_body_shows_through_a_box_far_larger_than_the_view(void **state) {
    (void)state;
    harness_scene("{" BAR ", 'time': {'dt': 0.01, 'steps': 1}, 'obstacles': [{'box': [[-1e4, -1e4, "
                  "0.21], [1e4, 1e4, 0.22]]}]}");
    harness_expect(RUN, 0, "");
    assert_true(find(STONE).count > 2e5);
    assert_true(find(BODY).count > 1e4);
}

// From the side and from above, the bar is 1 by 0.2.
static void the_camera_looks_from_where_it_is_told(void **state) {
    (void)state;
    static const char *const CAMERAS[] = {
        "'from': [0, -1, 0]", "'from': [0, -1, 0], 'up': [1, 0, 0]", "'from': [0, 0, 1]"};
    static const double WIDTH_OVER_HEIGHT[] = {5, 0.2, 5};
    for (int i = 0; i < 3; i++) {
        harness_scene("{'mesh': 'bar.msh', " AT_REST ", 'picture': {'camera': {%s}}}", CAMERAS[i]);
        harness_expect(RUN, 0, "");
        assert_near(find(BODY).aspect, WIDTH_OVER_HEIGHT[i], 0.03 * WIDTH_OVER_HEIGHT[i]);
    }
}

// The far end moves by 0.1, and the blue end of the scale covers two fifths of it.
static void a_finished_run_is_drawn_again_with_another_field_and_scale(void **state) {
    (void)state;
    static const char SCENE[] =
        "{'mesh': 'sheet.msh', 'material': {'model': 'linear', 'young': 1, 'poisson': 0, "
        "'density': "
        "1}, 'static': {}, 'pins': [{" LEFT_END "}, {" RIGHT_END ", 'translate': [0.1, 0]}], "
        "'picture': {'field': 'displacement', %s}}";
    harness_scene(SCENE, "'range': [0, 1]");
    harness_expect(RUN, 0, "");
    const patch whole = find(BODY);
    assert_near(whole.aspect, 5.5, 0.1);
    harness_scene(SCENE, "'range': [0, 1], 'deformation': 10");
    harness_expect(RUN " --resume", 0, "Resuming");
    assert_near(find(BODY).aspect, 10, 0.2);
    harness_scene(SCENE, "'deformation': 1");
    harness_expect(RUN " --resume", 0, "Resuming");
    assert_near(find(BODY).count / whole.count, 0.39, 0.03);
}

int run_picture_tests(void) {
    const struct CMUnitTest tests[] = {
        HARNESS_TEST(each_shape_has_its_area_at_its_last_pose),
        HARNESS_TEST(the_camera_looks_from_where_it_is_told),
        HARNESS_TEST(a_finished_run_is_drawn_again_with_another_field_and_scale),
        HARNESS_TEST(a_line_parts_two_bodies_of_one_colour),
        HARNESS_TEST(a_body_shows_through_a_box_far_larger_than_the_view)};
    return cmocka_run_group_tests_name("pictures", tests, NULL, NULL);
}
