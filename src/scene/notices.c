// What the user should know about a scene that is valid.
#include "scene/sections.h"

#include <stdarg.h>

const char *scene_list_numbers(const int *numbers, int count, scene_message *list) {
    enum { MOST_LISTED = 20 };
    size_t length = 0;
    list->text[0] = '\0';
    for (int i = 0; i < count && i < MOST_LISTED; i++) {
        const char *after = i == count - 1 ? "" : i == MOST_LISTED - 1 ? ", ..." : ", ";
        length +=
            snprintf(list->text + length, sizeof list->text - length, "%d%s", numbers[i], after);
    }
    return list->text;
}

const char *scene_print_point(const double point[3], int dimension, scene_message *text) {
    scene_fail(text, dimension == 3 ? "[%.7g, %.7g, %.7g]" : "[%.7g, %.7g]", point[0], point[1],
               point[2]);
    return text->text;
}

const char *scene_notice(const scene_description *scene, int index) {
    return index < scene->notice_count ? scene->notices[index].text : NULL;
}

void scene_note(scene_description *scene, field owner, const char *format, ...) {
    if (scene->notice_count == SCENE_MAX_NOTICES) {
        scene_fail(&scene->notices[SCENE_MAX_NOTICES - 1], "further notes are left out");
        return;
    }
    scene_message notice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    scene_fail(&scene->notices[scene->notice_count++], "%s%s%s", owner.path,
               *owner.path ? ": " : "", notice.text);
}

void scene_note_file(scene_description *scene, field owner, scene_file *file) {
    if (file->described) {
        return;
    }
    file->described = true;
    const condense_mesh_survey *survey = file->survey;
    scene_message list;
    for (int i = 0; i < file->mesh->notice_count; i++) {
        scene_note(scene, owner, "%s", file->mesh->notices[i]);
    }
    if (survey->folded > 0) {
        scene_note(
            scene, owner,
            "folded elements, which overlap their neighbours and count as solid: %d (numbers %s)",
            survey->folded, scene_list_numbers(survey->folded_numbers, survey->folded, &list));
    }
    if (survey->degenerate > 0) {
        scene_note(scene, owner, "flat elements dropped: %d (numbers %s)", survey->degenerate,
                   scene_list_numbers(survey->degenerate_numbers, survey->degenerate, &list));
    }
}
