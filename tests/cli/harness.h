// Runs the real command in a scratch folder, and reads what it leaves there.
#ifndef TESTS_CLI_HARNESS_H
#define TESTS_CLI_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "scene/scene.h"

#include <cmocka.h>
#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

// Fixtures: a fresh working directory that holds bar.msh and sheet.msh. The bar is 1 x 0.2 x 0.2,
// in the groups 1 "soft" (x < 0.5) and 2 "hard". The sheet is 1 x 0.2. Each file's last vertex, at
// (5, 5), is unused.
int harness_enter(void **state);
int harness_leave(void **state);
#define HARNESS_TEST(test) cmocka_unit_test_setup_teardown(test, harness_enter, harness_leave)

static inline const char *harness_grid_name(int dimension) {
    return dimension == 3 ? "bar.msh" : "sheet.msh";
}
// The bar or the sheet with `layers` cells across; the fixtures have two.
void harness_write_grid(const char *path, int dimension, int layers);
// Any mesh, with the same groups and unused vertex, and coordinates of so many digits. `marked` is
// NULL, or says of each vertex whether it is in the set HARNESS_SET.
void harness_write_mesh(const char *path, const condense_mesh *mesh, int digits,
                        const bool *marked);
#define HARNESS_SET "'set': 7"

// A box from the origin, as a VTK file. It has `along` cells along x, and two across.
void harness_write_box(const char *path, condense_cell_kind kind, int along,
                       const double lengths[3]);

// In the text, ' stands for ".
__attribute__((format(printf, 2, 3))) void harness_write(const char *path, const char *format, ...);
#define harness_scene(...) harness_write("scene.json", __VA_ARGS__)
#define RUBBER "'material': {'young': 1e6, 'poisson': 0.3, 'density': 1000}"
#define BAR "'mesh': 'bar.msh', " RUBBER
#define LEFT_END "'box': [[0, 0, 0], [0, 1, 1]]"
#define RIGHT_END "'box': [[1, 0, 0], [1, 1, 1]]"
#define HANGING_BAR BAR ", 'gravity': [0, 0, -10], 'pins': [{" LEFT_END "}]"

// The arguments are split at spaces. What it prints goes to the file "output".
pid_t harness_start(const char *arguments, long largest_file);
int harness_wait(pid_t child); // its exit status, or 128 + its signal
void harness_expect(const char *arguments, int status, const char *printed);

// A scene that must be valid. It lasts until the next call.
const scene_description *harness_load(const char *path);

bool harness_exists(const char *path);

// These last until the test ends.
const char *harness_read(const char *path, size_t *size); // `size` may be NULL
json_t *harness_json(const char *path);
// A scene of the outside folder, such as "contact/pile.json", with its meshes' paths made absolute.
json_t *harness_outside_scene(const char *name);
const char *harness_text(const json_t *object, const char *key);
double harness_number(const json_t *object, const char *key);
json_t *harness_step(const char *folder, int step); // from 1
double harness_reaction(const json_t *step, int pin, int axis);
double harness_probe(const json_t *step, int probe, int axis);
double harness_frequency(const char *folder, int mode); // from 0
double harness_obstacle_force(const json_t *step, int obstacle, int axis);
// One of a frame's arrays, with its count of numbers.
const double *harness_array(const char *folder, int step, const char *name, size_t *count);
// The mean of a vector field by rest volume, over one body of the scene in scene.json.
void harness_mean(const char *folder, int step, const char *name, int body, double mean[3]);
// The run in "out" has failed, with an error that names a place within `reach` of this one.
void harness_assert_failed_near(const double place[3], double reach);

void harness_assert_near(double found, double expected, double tolerance, const char *file,
                         int line);
#define assert_near(found, expected, tolerance)                                                    \
    harness_assert_near(found, expected, tolerance, __FILE__, __LINE__)

#endif
