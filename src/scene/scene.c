// The scene file as a whole.
#include "scene/fingerprint.h"
#include "scene/sections.h"
#include "scene/shell.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const SCENE_METHOD_NAMES[] = {[SOLVER_CC] = "cc",
                                          [SOLVER_NEWTON] = "newton",
                                          [SOLVER_CD] = "cd",
                                          [SOLVER_JGS2] = "jgs2",
                                          NULL};

static const char *const INTEGRATORS[] = {[SOLVER_BACKWARD_EULER] = "backward-euler",
                                          [SOLVER_BDF2] = "bdf2",
                                          [SOLVER_NEWMARK] = "newmark",
                                          NULL};

static const char *const KEYS[] = {SCENE_BODY_KEYS,
                                   "material",
                                   "bodies",
                                   "gravity",
                                   "collisions",
                                   "friction",
                                   "obstacles",
                                   "springs",
                                   "time",
                                   "static",
                                   "method",
                                   "tolerance",
                                   "force_tolerance",
                                   "max_iterations",
                                   "probes",
                                   "modes",
                                   "picture",
                                   "version",
                                   NULL};

static void read_schedule(field root, scene_description *scene) {
    const field time = field_member(root, "time"), statics = field_member(root, "static");
    const field integrator = field_member(time, "integrator");
    if (!time.json == !statics.json) {
        field_fail(root, "a scene needs either \"time\" or \"static\"%s",
                   time.json ? ", not both" : "");
    } else if (time.json) {
        field_object(time, FIELD_NAMES("dt", "steps", "integrator"));
        scene->dt = field_positive(field_member(time, "dt"));
        scene->steps = field_integer(field_member(time, "steps"), 1, SCENE_MAX_STEPS);
    } else {
        const field steps = field_member(statics, "steps");
        field_object(statics, FIELD_NAMES("steps"));
        scene->steps = steps.json ? field_integer(steps, 1, SCENE_MAX_STEPS) : 1;
    }
    if (integrator.json) {
        scene->options.integrator = (solver_integrator)field_choice(integrator, INTEGRATORS);
    }
}

static void read_options(field root, solver_options *options) {
    const field method = field_member(root, "method"), tolerance = field_member(root, "tolerance");
    const field force_tolerance = field_member(root, "force_tolerance");
    const field max_iterations = field_member(root, "max_iterations");
    options->size = sizeof *options;
    options->method =
        method.json ? (solver_method)field_choice(method, SCENE_METHOD_NAMES) : SOLVER_CC;
    options->tolerance = tolerance.json ? field_positive(tolerance) : 0;
    if (options->tolerance >= 1) {
        field_fail(tolerance,
                   "is relative and must be below 1; \"force_tolerance\" bounds a force");
    }
    options->force_tolerance = force_tolerance.json ? field_positive(force_tolerance) : 0;
    options->max_iterations = max_iterations.json ? field_integer(max_iterations, 1, INT_MAX) : 0;
}

// A vector, or an object that gives it a curve.
static void read_gravity(field gravity, scene_description *scene) {
    scene->gravity_curve = scene_read_load_curve(gravity, scene);
    if (json_is_object(gravity.json)) {
        field_object(gravity, FIELD_NAMES("acceleration", "curve"));
        field_vector(field_member(gravity, "acceleration"), scene->mesh->dimension, scene->gravity);
    } else if (gravity.json) {
        field_vector(gravity, scene->mesh->dimension, scene->gravity);
    }
}

static void read_physics(field root, scene_description *scene) {
    const field friction = field_member(root, "friction");
    const field collisions = field_member(root, "collisions");
    read_gravity(field_member(root, "gravity"), scene);
    scene->forces_curve = scene_default_load_curve(scene);
    scene->collisions = !collisions.json || field_boolean(collisions);
    scene->friction = friction.json ? field_not_negative(friction) : 0;
}

static void read_modes(field count, scene_description *scene) {
    scene->mode_count = count.json ? field_integer(count, 0, SCENE_MAX_MODES) : 0;
    long long free_axes = 0;
    for (int vertex = 0; vertex < scene->mesh->vertex_count; vertex++) {
        free_axes += scene->used[vertex] ? scene->mesh->dimension : 0;
    }
    for (int i = 0; i < scene->pins.count; i++) {
        free_axes -= __builtin_popcount(scene->pins.axes[i]);
    }
    if (scene->mode_count > free_axes) {
        field_fail(count, "the bodies have only %lld coordinates that are free", free_axes);
    }
    const bool may_touch =
        scene->obstacle_count > 0 || (scene->collisions && scene->bodies.count > 1);
    if (scene->mode_count > 0 && may_touch) {
        scene_note(scene, count, "contacts are left out; pin the vertices that stay in touch");
    }
}

static void read_sections(field root, const char *path, const scene_given_mesh *given,
                          scene_description *scene) {
    // First, because a later version's keys would be unknown.
    const field version = field_member(root, "version");
    if (version.json && field_integer(version, 1, INT_MAX) > SCENE_VERSION) {
        field_fail(version, "this release reads scenes up to version %d", SCENE_VERSION);
    }
    field_object(root, KEYS);
    read_schedule(root, scene);
    read_options(root, &scene->options);
    scene->files = files_create(root, path, given);
    scene_read_bodies(root, scene);
    if (!field_ok(root)) {
        return;
    }
    read_physics(root, scene);
    scene_read_obstacles(field_member(root, "obstacles"), scene);
    scene_read_springs(field_member(root, "springs"), scene);
    scene_read_probes(field_member(root, "probes"), scene);
    read_modes(field_member(root, "modes"), scene);
    scene_read_picture(field_member(root, "picture"), scene);
    if (field_ok(root)) {
        fingerprint_add_keys(scene, root);
        scene->loads = fingerprint_loads(scene->mesh, &scene->pins, scene->forces);
    }
}

static const char *syntax_hint(const json_error_t *error, const char *text, size_t size) {
    if (memchr(text, '\0', size) || json_error_code(error) == json_error_invalid_utf8) {
        return " (save the scene as UTF-8)";
    }
    if (strstr(error->text, "near '/'") || strstr(error->text, "near '#'")) {
        return " (JSON has no comments)";
    }
    return strstr(error->text, "invalid escape") ? " (write paths with /)" : "";
}

static json_t *parse_json(const char *text, size_t size, const char *path, scene_message *message) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    const size_t skipped = size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    if (size > SCENE_MAX_BYTES) {
        scene_fail(message, "%s: a scene may hold at most %d MiB", path, SCENE_MAX_BYTES >> 20);
        return NULL;
    }
    json_error_t error;
    json_t *json = json_loadb(text + skipped, size - skipped,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (!json) {
        scene_fail(message, "%s:%d:%d: not a valid JSON scene: %s%s", path, error.line,
                   error.column, error.text, syntax_hint(&error, text, size));
    }
    return json;
}

static scene_description *parse(const char *text, size_t size, const char *path,
                                const scene_given_mesh *given, bool as_first_release,
                                scene_message *message) {
    scene_message cause = {""};
    const field root = {.json = parse_json(text, size, path, message), .error = &cause};
    if (!root.json) {
        return NULL;
    }
    scene_description *scene = field_allocate(root, 1, sizeof *scene);
    if (scene) {
        scene->as_first_release = as_first_release;
        read_sections(root, path, given, scene);
    }
    json_decref(root.json);
    if (!field_ok(root)) {
        scene_fail(message, "%s: %s", path, cause.text);
        scene_free(scene);
        return NULL;
    }
    return scene;
}

scene_description *scene_parse(const char *text, size_t size, const char *path,
                               scene_message *message) {
    return parse(text, size, path, NULL, false, message);
}

scene_description *scene_parse_with_meshes(const char *text, size_t size, const char *path,
                                           const scene_given_mesh *given, scene_message *message) {
    return parse(text, size, path, given, false, message);
}

static scene_description *read_file(const char *path, bool as_first_release,
                                    scene_message *message) {
    scene_description *scene = NULL;
    char *text = malloc(SCENE_MAX_BYTES + 1);
    FILE *file = text ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(text, 1, SCENE_MAX_BYTES + 1, file) : 0;
    if (!file || ferror(file)) {
        scene_fail(message, "%s: %s", path, strerror(errno));
    } else {
        scene = parse(text, size, path, NULL, as_first_release, message);
    }
    if (file) {
        fclose(file);
    }
    free(text);
    return scene;
}

scene_description *scene_read(const char *path, scene_message *message) {
    return read_file(path, false, message);
}

scene_description *scene_read_as_first_release(const char *path, scene_message *message) {
    return read_file(path, true, message);
}

static void free_mesh(condense_mesh *mesh) {
    if (mesh) {
        free(mesh->positions);
        scene_free_cells(&mesh->cells);
        free(mesh->element_numbers);
        free(mesh->element_groups);
    }
    free(mesh);
}

void scene_free(scene_description *scene) {
    if (!scene) {
        return;
    }
    files_free(scene->files);
    shell_free(scene);
    free_mesh(scene->mesh);
    free(scene->offsets);
    free(scene->used);
    free(scene->materials);
    free(scene->activations);
    free(scene->material_of);
    free(scene->launches);
    free(scene->forces);
    for (int i = 0; i < scene->own_force_count; i++) {
        free(scene->own_forces[i].vertices);
        free(scene->own_forces[i].shares);
    }
    free(scene->own_forces);
    for (int i = 0; i < scene->curve_count; i++) {
        free(scene->curves[i]);
    }
    free(scene->curves);
    for (int i = 0; i < scene->pressure_count; i++) {
        scene_free_cells(&scene->pressures[i].load.faces);
    }
    free(scene->pressures);
    free(scene->probes);
    free(scene->pins.motions);
    free(scene->pins.vertices);
    free(scene->pins.axes);
    free(scene->pins.owners);
    for (int i = 0; i < scene->obstacle_count; i++) {
        free(scene->obstacles[i].positions);
        free(scene->obstacles[i].triangles);
    }
    free(scene->obstacles);
    free(scene->springs);
    free(scene->keys);
    free(scene);
}
