#include "mesh/support.h"

#include "cells/cells.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void stop_test(const char *condition, const char *file, int line) {
    _assert_true(0, condition, file, line);
    abort();
}

bool enter_folder(const char *path) {
    return (mkdir(path, 0777) == 0 || errno == EEXIST) && chdir(path) == 0;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    (void)unlink(path); // some file systems flush a file that is overwritten
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) { write_bytes(path, text, strlen(text)); }

char *load_bytes(const char *path, size_t *size) {
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    char *bytes = calloc(status.st_size + 1, 1);
    FILE *file = fopen(path, "rb");
    REQUIRE(file && bytes);
    *size = fread(bytes, 1, status.st_size, file);
    assert_int_equal(fclose(file), 0);
    return bytes;
}

condense_mesh *read_good(const char *path) {
    char message[1024];
    condense_mesh *mesh = condense_mesh_read(path, message, sizeof message);
    assert_string_equal(message, "");
    REQUIRE(mesh);
    return mesh;
}

condense_mesh *read_text(const char *path, const char *text) {
    write_text(path, text);
    return read_good(path);
}

void assert_refused(const char *path, const char *place, const char *cause) {
    char message[1024];
    const condense_mesh *mesh = condense_mesh_read(path, message, sizeof message);
    if (mesh || !strstr(message, place) || !strstr(message, cause)) {
        fail_msg("expected \"%s\" and \"%s\" in \"%s\"", place, cause, message);
    }
}

static bool has_notice(const condense_mesh *mesh, const char *words) {
    for (int i = 0; i < mesh->notice_count; i++) {
        if (strstr(mesh->notices[i], words)) {
            return true;
        }
    }
    return false;
}

void assert_notice(const condense_mesh *mesh, const char *words) {
    if (!has_notice(mesh, words)) {
        fail_msg("no notice holds \"%s\"", words);
    }
}

bool same_geometry(const condense_mesh *a, const condense_mesh *b) {
    return a->dimension == b->dimension && a->corners == b->corners &&
           a->vertex_count == b->vertex_count && a->element_count == b->element_count &&
           !memcmp(a->positions, b->positions, sizeof(double) * a->dimension * a->vertex_count) &&
           !memcmp(a->elements, b->elements, sizeof(int) * a->corners * a->element_count);
}

static void assert_same_sets(const condense_mesh_set *a, const condense_mesh_set *b, int count) {
    for (int k = 0; k < count; k++) {
        assert_int_equal(a[k].number, b[k].number);
        assert_int_equal(a[k].count, b[k].count);
        assert_memory_equal(a[k].members, b[k].members, a[k].count * sizeof(int));
        assert_ptr_equal(condense_mesh_find_set(b + k, 1, a[k].name, 0), *a[k].name ? b + k : NULL);
    }
}

void assert_same_mesh(const condense_mesh *a, const condense_mesh *b) {
    assert_true(same_geometry(a, b));
    assert_int_equal(a->group_count, b->group_count);
    assert_int_equal(a->vertex_set_count, b->vertex_set_count);
    assert_same_sets(a->groups, b->groups, a->group_count);
    assert_same_sets(a->vertex_sets, b->vertex_sets, a->vertex_set_count);
}

void assert_members(const condense_mesh_set *set, const char *members) {
    char text[256] = " ";
    REQUIRE(set && set->count < 20);
    for (int i = 0, length = 0; i < set->count; i++) {
        length += snprintf(text + length, sizeof text - length, " %d", set->members[i]);
    }
    assert_string_equal(text + 1, members);
}

const condense_mesh_set *group_of(const condense_mesh *mesh, const char *name, int number) {
    return condense_mesh_find_set(mesh->groups, mesh->group_count, name, number);
}

const condense_mesh_set *vertex_set_of(const condense_mesh *mesh, const char *name, int number) {
    return condense_mesh_find_set(mesh->vertex_sets, mesh->vertex_set_count, name, number);
}

const condense_mesh_set *node_set_of(const condense_mesh *mesh, const char *name, int number) {
    return condense_mesh_find_set(mesh->node_sets, mesh->node_set_count, name, number);
}

condense_mesh_survey *survey_of(const condense_mesh *mesh) {
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    REQUIRE(survey);
    return survey;
}

static double distance_from_mean(const condense_mesh *mesh, int vertex, const int *corners,
                                 unsigned mask) {
    const int d = mesh->dimension;
    double squared = 0;
    for (int axis = 0; axis < d; axis++) {
        double offset = mesh->positions[d * vertex + axis];
        for (unsigned rest = mask; rest; rest &= rest - 1) {
            offset -=
                mesh->positions[d * corners[__builtin_ctz(rest)] + axis] / __builtin_popcount(mask);
        }
        squared += offset * offset;
    }
    return sqrt(squared);
}

double worst_bulge(const condense_mesh *mesh, condense_cells cells, int count) {
    double worst = 0;
    for (int cell = 0; cell < count; cell++) {
        const cell_layout *layout = cell_layout_of(cells.kinds[cell]);
        const int *nodes = cells.nodes + cells.starts[cell];
        assert_int_equal(cells.starts[cell + 1] - cells.starts[cell], layout->node_count);
        for (int k = 0; k < layout->node_count; k++) {
            const unsigned mask = cell_node_mask(layout->shape, k);
            worst = fmax(worst, distance_from_mean(mesh, nodes[k], nodes, mask));
        }
    }
    return worst;
}

double volume_within_facets(const condense_mesh *mesh) {
    condense_mesh_boundary *boundary = condense_mesh_find_boundary(mesh);
    REQUIRE(boundary);
    const int d = mesh->dimension;
    double sum = 0;
    for (int k = 0; k < boundary->facet_count; k++) {
        const int *facet = boundary->facets + d * k;
        const double *a = mesh->positions + d * facet[0], *b = mesh->positions + d * facet[1];
        const double *c = mesh->positions + d * facet[d - 1];
        const double shadow =
            d == 2 ? b[1] - a[1]
                   : ((b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])) / 2;
        sum += shadow * (1 + (a[0] + b[0] + (d == 2 ? 0 : c[0])) / d);
    }
    condense_mesh_free_boundary(boundary);
    return sum;
}

static void copy_with_extension(const char *path, const char *extension) {
    char source[1024], target[32];
    (void)snprintf(source, sizeof source, "%.*s%s", (int)(strrchr(path, '.') - path), path,
                   extension);
    (void)snprintf(target, sizeof target, "cut%s", extension);
    size_t size;
    char *bytes = load_bytes(source, &size);
    write_bytes(target, bytes, size);
    free(bytes);
}

static bool is_between_lines(const char *bytes, size_t size) {
    const char next = bytes[size + strspn(bytes + size, " \r")];
    while (size && bytes[size - 1] == ' ') {
        size--;
    }
    return next == '\n' || (size && bytes[size - 1] == '\n');
}

// The cut may also fall in a keyword or comment line, which holds no part of the mesh.
static bool loses_whole_lines(const char *bytes, size_t size) {
    const char *line = memrchr(bytes, '\n', size);
    return is_between_lines(bytes, size) || (line && line[1] == '*');
}

// A cut within the very last number looks the same as a missing line end, and one between Medit's
// sections the same as a missing End.
static bool doubts_its_end(const condense_mesh *mesh) {
    return has_notice(mesh, "taken to be whole");
}

void assert_cuts_are_noticed(const char *path) {
    const char *extension = strrchr(path, '.');
    const bool is_open_ended = !strcmp(extension, ".obj") || !strcmp(extension, ".inp");
    if (!strcmp(extension, ".node") || !strcmp(extension, ".ele")) {
        copy_with_extension(path, ".node");
        copy_with_extension(path, ".ele");
    }
    char name[32], message[1024];
    (void)snprintf(name, sizeof name, "cut%s", extension);
    condense_mesh *whole = read_good(path);
    size_t size;
    char *bytes = load_bytes(path, &size);
    for (size_t k = 0; k < 50; k++) {
        const size_t kept = k < 45 ? size * k / 45 : size - (50 - k);
        write_bytes(name, bytes, kept);
        condense_mesh *mesh = condense_mesh_read(name, message, sizeof message);
        const bool noticed =
            strstr(message, "cut.") && (strstr(message, ", line ") || strstr(message, ", byte "));
        const bool excused =
            mesh && ((is_open_ended && loses_whole_lines(bytes, kept)) || doubts_its_end(mesh));
        if (mesh ? !same_geometry(mesh, whole) && !excused : !noticed) {
            fail_msg("%s cut at %zu: %s", path, kept, mesh ? "a different mesh" : message);
        }
        condense_mesh_free(mesh);
    }
    free(bytes);
    condense_mesh_free(whole);
}
