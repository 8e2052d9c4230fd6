#include "cli/harness.h"
#include "space/vector.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_KEPT = 256 };
static char scratch[PATH_MAX];
static scene_description *kept_scene;
static json_t *kept_json;
static void *kept_memory[MOST_KEPT];
static int kept_count;

static int count_marked(const condense_mesh *mesh, const bool *marked) {
    int count = 0;
    for (int vertex = 0; marked && vertex < mesh->vertex_count; vertex++) {
        count += marked[vertex];
    }
    return count;
}

void harness_write_mesh(const char *path, const condense_mesh *mesh, int digits,
                        const bool *marked) {
    const int dimension = mesh->dimension;
    FILE *file = fopen(path, "w");
    fprintf(file,
            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n%d 1 \"soft\"\n%d 2 "
            "\"hard\"\n$EndPhysicalNames\n$Nodes\n%d\n",
            dimension, dimension, mesh->vertex_count + 1);
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const double *x = mesh->positions + vertex * dimension;
        fprintf(file, "%d %.*g %.*g %.*g\n", vertex + 1, digits, x[0], digits, x[1], digits,
                dimension == 3 ? x[2] : 0);
    }
    fprintf(file, "%d 5 5 0\n$EndNodes\n$Elements\n%d\n", mesh->vertex_count + 1,
            mesh->element_count + count_marked(mesh, marked));
    for (int element = 0; element < mesh->element_count; element++) {
        const int *corners = mesh->elements + element * mesh->corners;
        double middle = 0;
        for (int c = 0; c < mesh->corners; c++) {
            middle += mesh->positions[corners[c] * dimension] / mesh->corners;
        }
        fprintf(file, "%d %d 2 %d 1", element + 1, dimension == 3 ? 4 : 2, middle < 0.5 ? 1 : 2);
        for (int c = 0; c < mesh->corners; c++) {
            fprintf(file, " %d", corners[c] + 1);
        }
        fputc('\n', file);
    }
    for (int vertex = 0; marked && vertex < mesh->vertex_count; vertex++) {
        if (marked[vertex]) {
            fprintf(file, "%d 15 2 7 1 %d\n", mesh->element_count + vertex + 1, vertex + 1);
        }
    }
    fputs("$EndElements\n", file);
    fclose(file);
}

void harness_write_grid(const char *path, int dimension, int layers) {
    condense_mesh *mesh =
        condense_mesh_grid(dimension, (int[]){5 * layers, layers, layers}, (double[]){1, 0.2, 0.2});
    harness_write_mesh(path, mesh, 12, NULL);
    condense_mesh_free(mesh);
}

void harness_write_box(const char *path, condense_cell_kind kind, int along,
                       const double lengths[3]) {
    static const int VTK_TYPES[] = {3, 21, 5, 22, 9, 23, 28, 10, 24, 13, 26, 32, 12, 25, 29};
    condense_mesh *mesh = condense_mesh_grid_of(kind, (int[]){along, 2, 2}, lengths);
    const int count = mesh->element_count, nodes = mesh->cells.starts[1];
    FILE *file = fopen(path, "w");
    fprintf(file,
            "# vtk DataFile Version 3.0\nbox\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS %d double\n",
            mesh->vertex_count);
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double x[3];
        scene_point(mesh, mesh->positions, vertex, x);
        fprintf(file, "%.17g %.17g %.17g\n", x[0], x[1], x[2]);
    }
    fprintf(file, "CELLS %d %d", count, count * (nodes + 1));
    for (int i = 0; i < count * nodes; i++) {
        if (i % nodes == 0) {
            fprintf(file, "\n%d", nodes);
        }
        fprintf(file, " %d", mesh->cells.nodes[i]);
    }
    fprintf(file, "\nCELL_TYPES %d\n", count);
    for (int element = 0; element < count; element++) {
        fprintf(file, "%d\n", VTK_TYPES[kind]);
    }
    fclose(file);
    condense_mesh_free(mesh);
}

int harness_enter(void **state) {
    (void)state;
    snprintf(scratch, sizeof scratch, "%s/condense-test-XXXXXX", P_tmpdir);
    if (!mkdtemp(scratch) || chdir(scratch) != 0) {
        return -1;
    }
    kept_json = json_array();
    harness_write_grid("bar.msh", 3, 2);
    harness_write_grid("sheet.msh", 2, 2);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int harness_leave(void **state) {
    (void)state;
    json_decref(kept_json);
    scene_free(kept_scene);
    kept_scene = NULL;
    while (kept_count > 0) {
        free(kept_memory[--kept_count]);
    }
    return chdir("/") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void harness_write(const char *path, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (const char *letter = text; *letter; letter++) {
        fputc(*letter == '\'' ? '"' : *letter, file);
    }
    free(text);
    fclose(file);
}

pid_t harness_start(const char *arguments, long largest_file) {
    char text[1024], *words[32] = {COMMAND_PATH};
    snprintf(text, sizeof text, "%s", arguments);
    for (int i = 1; (words[i] = strtok(i == 1 ? text : NULL, " ")); i++) {
    }
    const pid_t child = fork();
    if (child == 0) {
        const int output = open("output", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        if (largest_file > 0) {
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest_file, largest_file});
        }
        execv(COMMAND_PATH, words);
        _exit(127);
    }
    assert_true(child > 0);
    return child;
}

int harness_wait(pid_t child) {
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void *keep(void *memory) {
    assert_true(memory && kept_count < MOST_KEPT);
    return kept_memory[kept_count++] = memory;
}

void harness_expect(const char *arguments, int status, const char *printed) {
    const int found = harness_wait(harness_start(arguments, 0));
    const char *output = harness_read("output", NULL);
    if (found != status || !strstr(output, printed)) {
        fail_msg("condense %s: expected status %d and \"%s\", found %d and:\n%s", arguments, status,
                 printed, found, output);
    }
}

const scene_description *harness_load(const char *path) {
    scene_message message = {""};
    scene_free(kept_scene);
    kept_scene = scene_read(path, &message);
    assert_string_equal(message.text, "");
    return kept_scene;
}

bool harness_exists(const char *path) { return access(path, F_OK) == 0; }

const char *harness_read(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_msg("%s is missing", path);
        return "";
    }
    fseek(file, 0, SEEK_END);
    const size_t length = ftell(file);
    char *bytes = keep(calloc(length + 1, 1));
    rewind(file);
    assert_int_equal(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size) {
        *size = length;
    }
    return bytes;
}

json_t *harness_json(const char *path) {
    json_error_t error;
    json_t *json = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!json) {
        fail_msg("%s: %s", path, error.text);
    }
    json_array_append_new(kept_json, json);
    return json;
}

static void anchor_mesh(json_t *body, const char *scene_path) {
    if (json_object_get(body, "mesh")) {
        json_object_set_new(body, "mesh",
                            json_sprintf("%.*s/%s", (int)(strrchr(scene_path, '/') - scene_path),
                                         scene_path, harness_text(body, "mesh")));
    }
}

json_t *harness_outside_scene(const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", SHARED_DIR, name);
    json_t *scene = harness_json(path);
    const json_t *bodies = json_object_get(scene, "bodies");
    anchor_mesh(scene, path);
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        anchor_mesh(json_array_get(bodies, i), path);
    }
    return scene;
}

const char *harness_text(const json_t *object, const char *key) {
    assert_true(json_is_string(json_object_get(object, key)));
    return json_string_value(json_object_get(object, key));
}

double harness_number(const json_t *object, const char *key) {
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

json_t *harness_step(const char *folder, int step) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/summary.json", folder);
    json_t *record = json_array_get(json_object_get(harness_json(path), "steps"), step - 1);
    assert_non_null(record);
    return record;
}

double harness_frequency(const char *folder, int mode) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/summary.json", folder);
    const json_t *number = json_array_get(json_object_get(harness_json(path), "frequencies"), mode);
    assert_true(json_is_number(number));
    return json_number_value(number);
}

static double component(const json_t *step, const char *key, int index, int axis) {
    const json_t *number = json_array_get(json_array_get(json_object_get(step, key), index), axis);
    assert_true(json_is_number(number));
    return json_number_value(number);
}

double harness_reaction(const json_t *step, int pin, int axis) {
    return component(step, "reactions", pin, axis);
}

double harness_probe(const json_t *step, int probe, int axis) {
    return component(step, "probes", probe, axis);
}

double harness_obstacle_force(const json_t *step, int obstacle, int axis) {
    return component(step, "obstacle_forces", obstacle, axis);
}

static const char *after(const char *text, const char *marker) {
    const char *found = strstr(text, marker);
    assert_non_null(found);
    return found + strlen(marker);
}

const double *harness_array(const char *folder, int step, const char *name, size_t *count) {
    char path[PATH_MAX], marker[64];
    snprintf(path, sizeof path, "%s/frame_%04d.vtu", folder, step);
    snprintf(marker, sizeof marker, "Name=\"%s\" type=\"Float", name);
    const char *file = harness_read(path, NULL), *tag = after(file, marker);
    const char *data =
        after(after(file, "<AppendedData"), "_") + strtol(after(tag, "offset=\""), NULL, 10);
    const bool is_single = *tag == '3';
    uint64_t bytes;
    memcpy(&bytes, data, sizeof bytes);
    *count = bytes / (is_single ? sizeof(float) : sizeof(double));
    double *numbers = keep(calloc(*count, sizeof *numbers));
    memcpy(numbers, data + sizeof bytes, bytes);
    for (size_t i = 0; is_single && i < *count; i++) {
        float single;
        memcpy(&single, data + sizeof bytes + i * sizeof single, sizeof single);
        numbers[i] = single;
    }
    return numbers;
}

void harness_mean(const char *folder, int step, const char *name, int body, double mean[3]) {
    const scene_description *scene = harness_load("scene.json");
    const condense_mesh *mesh = scene->mesh;
    size_t count = 0;
    const double *field = harness_array(folder, step, name, &count);
    double total = 0, sum[3] = {0};
    for (int e = scene->offsets[body].element; e < scene->offsets[body + 1].element; e++) {
        const int *corners = mesh->elements + e * mesh->corners;
        double origin[3], edges[3][3] = {{0}, {0}, {0, 0, 1}}, normal[3];
        scene_point(mesh, mesh->positions, corners[0], origin);
        for (int c = 1; c < mesh->corners; c++) {
            scene_point(mesh, mesh->positions, corners[c], edges[c - 1]);
            vector_add(edges[c - 1], -1, origin, edges[c - 1]);
        }
        vector_cross(edges[0], edges[1], normal);
        const double weight = fabs(vector_dot(normal, edges[2]));
        for (int c = 0; c < mesh->corners; c++) {
            vector_add(sum, weight, field + 3 * corners[c], sum);
            total += weight;
        }
    }
    vector_add((double[3]){0}, 1 / total, sum, mean);
}

void harness_assert_failed_near(const double place[3], double reach) {
    const json_t *summary = harness_json("out/summary.json");
    assert_string_equal(harness_text(summary, "status"), "failed");
    char *text = (char *)after(harness_text(summary, "error"), "near ");
    for (int k = 0; k < 3; k++) {
        assert_near(strtod(text + 1, &text), place[k], reach);
    }
}

void harness_assert_near(double found, double expected, double tolerance, const char *file,
                         int line) {
    if (!(fabs(found - expected) <= tolerance)) {
        fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, found, tolerance, expected);
    }
}
