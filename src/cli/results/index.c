#include "cli/results/index.h"
#include "cli/results/frame.h"
#include "cli/text.h"

#include <unistd.h>

enum { SUMMARY_FORMAT = 1 };

// Takes the value.
static void print_member(FILE *file, const char *key, json_t *value) {
    fprintf(file, "  \"%s\": ", key);
    json_dumpf(value ? value : json_null(), file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    fputs(",\n", file);
    json_decref(value);
}

static json_t *describe_unjoined(const scene_bodies *bodies) {
    json_t *pairs = json_array();
    for (int i = 0; i < bodies->touch_count; i++) {
        const scene_body_name *names = bodies->touches[i].bodies;
        json_t *pair =
            json_pack("{s[ii] s[oo] so}", "elements", names[0].element, names[1].element, "centers",
                      text_vector(names[0].center), text_vector(names[1].center), "position",
                      text_vector(bodies->touches[i].position));
        if (bodies->touches[i].entry >= 0) {
            json_object_set_new(pair, "body", json_integer(bodies->touches[i].entry));
        }
        json_array_append_new(pairs, pair);
    }
    return json_pack("{si si so}", "bodies", bodies->unjoined, "vertices",
                     bodies->coincident_vertices, "pairs", pairs);
}

static bool write_summary(journal *run, const scene_description *scene, const char *status,
                          const char *error) {
    FILE *file = folder_begin(run->home);
    if (!file) {
        return false;
    }
    json_t *notices = json_array();
    for (int i = 0; scene_notice(scene, i); i++) {
        json_array_append_new(notices, text_string(scene_notice(scene, i)));
    }
    for (int i = 0; i < JOURNAL_NOTICES; i++) {
        if (*run->notices[i].text) {
            json_array_append_new(notices, text_string(run->notices[i].text));
        }
    }
    fputs("{\n", file);
    print_member(file, "format", json_integer(SUMMARY_FORMAT));
    print_member(file, "version", json_string(solver_version()));
    print_member(file, "status", json_string(status));
    if (error) {
        print_member(file, "error", text_string(error));
    }
    print_member(file, "method", json_string(SCENE_METHOD_NAMES[run->method]));
    print_member(file, "threads", json_integer(run->threads));
    print_member(file, "vertices", json_integer(scene->mesh->vertex_count));
    print_member(file, "elements", json_integer(scene->mesh->element_count));
    print_member(file, "bodies", json_integer(scene->bodies.count));
    if (scene->bodies.unjoined > 0) {
        print_member(file, "unjoined", describe_unjoined(&scene->bodies));
    }
    print_member(file, "inverted_elements", json_integer(run->inverted));
    if (run->frequencies) {
        json_t *frequencies = json_array();
        for (int mode = 0; mode < scene->mode_count; mode++) {
            json_array_append_new(frequencies, text_number(run->frequencies[mode]));
        }
        print_member(file, "frequencies", frequencies);
    }
    print_member(file, "notices", notices);
    print_member(file, "setup_seconds", json_real(run->setup_seconds));
    fputs("  \"steps\": [", file);
    journal_print_steps(run, file);
    fputs("\n  ]\n}\n", file);
    return folder_commit(run->home, file, INDEX_SUMMARY);
}

static bool write_collection(const journal *run, const scene_description *scene) {
    FILE *file = folder_begin(run->home);
    if (!file) {
        return false;
    }
    fputs("<?xml version=\"1.0\"?>\n<!-- condense run, format 1 -->\n<VTKFile type=\"Collection\" "
          "version=\"0.1\">\n<Collection>\n",
          file);
    for (int step = 0; step <= run->steps; step++) {
        char name[FRAME_NAME_SIZE];
        if (faccessat(run->home->descriptor, frame_name(step, name), F_OK, 0) == 0) {
            fprintf(file, "<DataSet timestep=\"%.12g\" part=\"0\" file=\"%s\"/>\n",
                    scene_time(scene, step), name);
        }
    }
    fputs("</Collection>\n</VTKFile>\n", file);
    return folder_commit(run->home, file, INDEX_COLLECTION);
}

bool index_write(journal *run, const scene_description *scene, const char *status,
                 const char *error) {
    return write_summary(run, scene, status, error) && write_collection(run, scene);
}
