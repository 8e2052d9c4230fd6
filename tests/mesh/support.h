// What the tests of the mesh library share.
#ifndef TESTS_MESH_SUPPORT_H
#define TESTS_MESH_SUPPORT_H

#include <condense/mesh.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
// Unlike cmocka's assertions, it tells the static analyser that a failure does not return.
#define REQUIRE(condition) ((condition) ? (void)0 : stop_test(#condition, __FILE__, __LINE__))
_Noreturn void stop_test(const char *condition, const char *file, int line);

// Makes a folder and changes to it, so that tests can write files under short names.
bool enter_folder(const char *path);
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
char *load_bytes(const char *path, size_t *size); // the caller frees them

condense_mesh *read_good(const char *path);
condense_mesh *read_text(const char *path, const char *text);
// The message must hold `place` and `cause`.
void assert_refused(const char *path, const char *place, const char *cause);
void assert_notice(const condense_mesh *mesh, const char *words); // some notice must hold them

bool same_geometry(const condense_mesh *a, const condense_mesh *b);
void assert_same_mesh(const condense_mesh *a, const condense_mesh *b);
// `members` is like "0 1 4".
void assert_members(const condense_mesh_set *set, const char *members);
const condense_mesh_set *group_of(const condense_mesh *mesh, const char *name, int number);
const condense_mesh_set *vertex_set_of(const condense_mesh *mesh, const char *name, int number);

condense_mesh_survey *survey_of(const condense_mesh *mesh);
const condense_mesh_set *node_set_of(const condense_mesh *mesh, const char *name, int number);
// The furthest that any node lies from the mean of its corners.
double worst_bulge(const condense_mesh *mesh, condense_cells cells, int count);
// By the divergence theorem, which needs every facet, wound outwards.
double volume_within_facets(const condense_mesh *mesh);

// Cuts a copy of the file at 50 offsets. Each must give an error with a position or the whole mesh,
// unless what is left is a valid file itself.
void assert_cuts_are_noticed(const char *path);

#endif
