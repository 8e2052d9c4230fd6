#include "cases.h"

#include "cloth_terms.h"
#include "draws.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static json_t *load(const char *path) {
    json_error_t error;
    json_t *json = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!json) {
        bench_die("%s:%d: %s", path, error.line, error.text);
    }
    return json;
}

static const char *text_of(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}

static json_t *resolve(const json_t *table, const char *name) {
    json_t *own = json_deep_copy(json_object_get(table, name));
    if (!own) {
        bench_die("there is no case \"%s\": see --list", name);
    }
    json_t *entry = text_of(own, "like") ? resolve(table, text_of(own, "like")) : json_object();
    json_object_update_recursive(entry, own);
    json_decref(own);
    return entry;
}

static condense_mesh *make_grid(const json_t *entry, int dimension) {
    int cells[3];
    double lengths[3];
    for (int k = 0; k < 3; k++) {
        cells[k] = (int)json_integer_value(json_array_get(json_object_get(entry, "cells"), k));
        lengths[k] = json_number_value(json_array_get(json_object_get(entry, "lengths"), k));
    }
    condense_mesh *mesh = condense_mesh_grid(dimension, cells, lengths);
    if (!mesh) {
        bench_die("a case has bad cells or lengths");
    }
    return mesh;
}

static void write_box(const json_t *entry, const char *path) {
    const int d = (int)json_array_size(json_object_get(entry, "cells")), corners = d + 1;
    condense_mesh *mesh = make_grid(entry, d);
    const double length = mesh->positions[d * (mesh->vertex_count - 1)];
    FILE *file = bench_create(path);
    fprintf(file, "MeshVersionFormatted 2\nDimension %d\nVertices\n%d\n", d, mesh->vertex_count);
    for (int k = 0; k < d * mesh->vertex_count; k++) {
        fprintf(file, k % d < d - 1 ? "%.17g " : "%.17g 0\n", mesh->positions[k]);
    }
    fprintf(file, "%s\n%d\n", d == 3 ? "Tetrahedra" : "Triangles", mesh->element_count);
    for (int e = 0; e < mesh->element_count; e++) {
        double centre = 0;
        for (int k = 0; k < corners; k++) {
            centre += mesh->positions[d * mesh->elements[corners * e + k]] / corners;
            fprintf(file, "%d ", mesh->elements[corners * e + k] + 1);
        }
        fprintf(file, "%d\n", centre > length / 2 ? 2 : 1);
    }
    fputs("End\n", file);
    bench_close(file);
    condense_mesh_free(mesh);
}

// A thousandth of the 2-norm of the vertices' weights on Earth, as in the outside scenes.
static double default_tolerance(const bench_case *c) {
    scene_simulation simulation;
    case_start(c, (solver_options){.threads = 1}, &simulation);
    const double *masses = condense_fem_masses(simulation.fem);
    double sum = 0;
    for (int v = 0; v < c->scene->mesh->vertex_count; v++) {
        sum += masses[v] * masses[v];
    }
    scene_stop(&simulation);
    return 1e-3 * 9.81 * sqrt(sum);
}

// Makes the path of a body's mesh, which starts at the folder of the outside scene, absolute.
static void anchor_mesh(json_t *body, const char *file) {
    if (text_of(body, "mesh")) {
        const bench_text path = bench_format(
            SHARED_DIR "/%.*s/%s", (int)(strrchr(file, '/') - file), file, text_of(body, "mesh"));
        json_object_set_new(body, "mesh", json_string(path.text));
    }
}

// What the entry's own keys are merged into.
static json_t *load_base(const json_t *entry, const bench_plan *plan, const bench_case *c) {
    const char *file = text_of(entry, "file"), *outside_mesh = text_of(entry, "mesh");
    if (file) {
        json_t *scene = load(bench_format(SHARED_DIR "/%s.json", file).text);
        const json_t *bodies = json_object_get(scene, "bodies");
        anchor_mesh(scene, file);
        for (size_t i = 0; i < json_array_size(bodies); i++) {
            anchor_mesh(json_array_get(bodies, i), file);
        }
        return scene;
    }
    const bench_text mesh = outside_mesh ? bench_format(SHARED_DIR "/meshes/%s", outside_mesh)
                                         : bench_format("%s.mesh", c->name);
    if (!outside_mesh) {
        write_box(entry, bench_format("%s/scenes/%s", plan->folder, mesh.text).text);
    }
    return json_pack("{ss}", "mesh", mesh.text);
}

static void write_scene(const json_t *entry, const bench_plan *plan, const bench_case *c) {
    json_t *scene = load_base(entry, plan, c);
    json_object_set_new(scene, "collisions", json_false());
    json_object_update_recursive(scene, json_object_get(entry, "scene"));
    if (json_object_get(scene, "static")) {
        json_object_del(scene, "time");
    }
    // Fewer steps only stop a run early, so that pins keep their speed.
    json_t *steps = json_object_get(json_object_get(scene, "time"), "steps");
    if (plan->steps > json_integer_value(steps)) {
        json_integer_set(steps, plan->steps);
    }
    if (json_dump_file(scene, c->path.text, JSON_INDENT(1)) != 0) {
        bench_die("%s could not be written", c->path.text);
    }
    json_decref(scene);
}

// For a cloth of host terms, this strips a box, pinned all over its bottom, down to that.
static void turn_into_cloth(const json_t *entry, bench_case *c) {
    condense_mesh *mesh = c->scene->mesh;
    scene_pins *pins = &c->scene->pins;
    c->cloth = make_grid(entry, 2);
    c->elements = c->cloth->element_count;
    mesh->vertex_count = c->scene->offsets[1].vertex = c->cloth->vertex_count;
    mesh->element_count = pins->count = 0;
    for (int v = 0; v < mesh->vertex_count; v++) {
        if (hypot(mesh->positions[3 * v] - 0.5, mesh->positions[3 * v + 1] - 0.5) <= 0.3) {
            pins->vertices[pins->count++] = v;
        }
    }
}

static bench_case open_case(const json_t *entry, const bench_plan *plan, const char *name) {
    bench_case c = {.name = name,
                    .start = text_of(entry, "start"),
                    .peers = plan->peers_given ? NULL : text_of(entry, "peers"),
                    .path = bench_format("%s/scenes/%s.json", plan->folder, name)};
    json_unpack(json_object_get(entry, "answer"), "[FF]", &c.answer[0], &c.answer[1]);
    write_scene(entry, plan, &c);
    scene_message message;
    c.scene = scene_read(c.path.text, &message);
    if (!c.scene) {
        bench_die("%s", message.text);
    }
    c.elements = c.scene->mesh->element_count;
    if (json_object_get(entry, "cloth")) {
        turn_into_cloth(entry, &c);
    }
    c.steps = plan->steps > 0 && plan->steps < c.scene->steps ? plan->steps : c.scene->steps;
    c.tolerance = c.scene->options.force_tolerance;
    c.tolerance = c.tolerance > 0 ? c.tolerance : default_tolerance(&c);
    return c;
}

void cases_visit(const bench_plan *plan, void (*visit)(const bench_case *c, void *data),
                 void *data) {
    json_t *table = load(CASES_FILE), *own;
    const char *name;
    draws_add(table);
    json_object_foreach(table, name, own) {
        if (plan->cases ? !bench_listed(plan->cases, name)
                        : !bench_listed(text_of(own, "suites"), plan->name)) {
            continue;
        }
        json_t *entry = resolve(table, name);
        if (!json_object_get(entry, "cells") && access(SHARED_DIR "/meshes", R_OK) != 0) {
            fprintf(stderr, "%s is skipped: it needs %s\n", name, SHARED_DIR);
        } else {
            const bench_case c = open_case(entry, plan, name);
            visit(&c, data);
            scene_free(c.scene);
            condense_mesh_free(c.cloth);
        }
        json_decref(entry);
    }
    json_decref(table);
}

void cases_list(void) {
    json_t *table = load(CASES_FILE), *entry;
    const char *name;
    json_object_foreach(table, name, entry) {
        if (text_of(entry, "suites")) {
            printf("  %-22s %s\n", name, text_of(entry, "suites"));
        }
    }
    json_decref(table);
}

static void set_pose(const bench_case *c, double *x) {
    const bool flat = bench_listed(c->start, "flat"),
               scattered = bench_listed(c->start, "scattered");
    // A box's last vertex is its far corner.
    const double *corner = c->scene->mesh->positions + case_coordinates(c) - 3;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t k = 0; k < case_coordinates(c); k++) {
        x[k] = scattered ? erand48(seed) * corner[k % 3] : flat && k % 3 == 1 ? 0 : x[k];
    }
}

void case_start(const bench_case *c, solver_options options, scene_simulation *simulation) {
    scene_message message;
    options.size = sizeof options;
    if (options.tolerance == 0 && options.force_tolerance == 0) {
        options.force_tolerance = c->tolerance;
    }
    if (scene_start(simulation, c->scene, &options, &message) != SOLVER_OK) {
        bench_die("%s: %s", c->name, message.text);
    }
    static const cloth_fabric cotton = {200, 0.3, 1e-4, 0.2};
    if (c->cloth && cloth_install(simulation->solver, &cotton, c->cloth->vertex_count,
                                  c->scene->mesh->positions, c->elements, c->cloth->elements)) {
        bench_die("%s: %s", c->name, solver_message(simulation->solver));
    }
    set_pose(c, simulation->x);
}
