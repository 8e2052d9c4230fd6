// condense info: a mesh's counts, volume and defects.
#include "cli/command.h"
#include "cli/text.h"

#include <stdio.h>
#include <string.h>

static json_t *list_numbers(const int *numbers, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(list, json_integer(numbers[i]));
    }
    return list;
}

static json_t *list_sets(const condense_mesh_set *sets, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(list, json_pack("{si so si}", "number", sets[i].number, "name",
                                              text_string(sets[i].name), "count", sets[i].count));
    }
    return list;
}

// A surface has no winding to count.
static json_t *count_or_null(int count) { return count < 0 ? json_null() : json_integer(count); }

static json_t *describe(const char *path, const condense_mesh *mesh,
                        const condense_mesh_survey *survey) {
    json_t *facts = json_object(), *notices = json_array();
    json_object_set_new(facts, "file", text_string(basename(path)));
    json_object_set_new(facts, "format", json_string(mesh->format));
    json_object_set_new(facts, "dim", json_integer(mesh->dimension));
    json_object_set_new(facts, "vertices", json_integer(mesh->vertex_count));
    json_object_set_new(facts, "elements", json_integer(mesh->element_count));
    json_object_set_new(facts, "element_type", json_string(mesh->element_type));
    json_object_set_new(facts, "order", json_integer(mesh->order));
    if (mesh->plane_stress) {
        json_object_set_new(facts, "plane_stress",
                            json_real(mesh->thickness > 0 ? mesh->thickness : 1));
    }
    json_object_set_new(facts, "abs_volume", text_number(survey->abs_volume));
    json_object_set_new(facts, "positive", count_or_null(survey->positive));
    json_object_set_new(facts, "negative", count_or_null(survey->negative));
    json_object_set_new(facts, "degenerate", json_integer(survey->degenerate));
    json_object_set_new(facts, "folded", json_integer(survey->folded));
    json_object_set_new(facts, "unused_vertices", json_integer(survey->unused_vertices));
    json_object_set_new(facts, "components", json_integer(survey->components));
    json_object_set_new(facts, "bbox_min", text_vector(survey->bbox_min));
    json_object_set_new(facts, "bbox_max", text_vector(survey->bbox_max));
    json_object_set_new(facts, "degenerate_elements",
                        list_numbers(survey->degenerate_numbers, survey->degenerate));
    json_object_set_new(facts, "folded_elements",
                        list_numbers(survey->folded_numbers, survey->folded));
    json_object_set_new(facts, "groups", list_sets(mesh->groups, mesh->group_count));
    json_object_set_new(facts, "vertex_sets", list_sets(mesh->node_sets, mesh->node_set_count));
    for (int i = 0; i < mesh->notice_count; i++) {
        json_array_append_new(notices, text_string(mesh->notices[i]));
    }
    json_object_set_new(facts, "notices", notices);
    return facts;
}

static void print_value(const json_t *value) {
    enum { MOST_LISTED = 20 };
    if (json_is_string(value)) {
        fputs(json_string_value(value), stdout);
    } else if (json_is_number(value)) {
        printf("%.12g", json_number_value(value));
    } else if (json_is_object(value)) { // a set
        const char *name = json_string_value(json_object_get(value, "name"));
        print_value(json_object_get(value, "number"));
        printf(name && *name ? " \"%s\" (" : " (", name);
        print_value(json_object_get(value, "count"));
        putchar(')');
    } else if (json_is_null(value)) {
        fputs("NA", stdout);
    }
    for (size_t i = 0; i < json_array_size(value) && i < MOST_LISTED; i++) {
        fputs(i > 0 ? ", " : "", stdout);
        print_value(json_array_get(value, i));
    }
    if (json_array_size(value) > MOST_LISTED) {
        fputs(", ... (--json lists all)", stdout);
    }
}

static void print_table(json_t *facts) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(facts, name, value) {
        if (!json_is_array(value) || json_array_size(value) > 0) {
            printf("%-20s ", name);
            print_value(value);
            putchar('\n');
        }
    }
}

command_status command_info(const command_arguments *arguments) {
    scene_message message;
    condense_mesh *mesh = condense_mesh_read(arguments->input, message.text, sizeof message.text);
    if (!mesh) {
        return command_report(COMMAND_BAD_INPUT, &message);
    }
    condense_mesh_survey *survey = condense_mesh_take_survey(mesh);
    json_t *facts = survey ? describe(arguments->input, mesh, survey) : NULL;
    command_status status = COMMAND_OK;
    if (!facts) {
        status = command_out_of_memory();
    } else if (arguments->json) {
        json_dumpf(facts, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        print_table(facts);
    }
    json_decref(facts);
    condense_mesh_free_survey(survey);
    condense_mesh_free(mesh);
    return status;
}
