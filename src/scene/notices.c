// What the user should know about a scene that is valid.
#include "scene/sections.h"

#include <stdarg.h>

const char *scene_notice(const scene_description *scene, int index) {
    return index < scene->notice_count ? scene->notices[index].text : NULL;
}

void scene_note(scene_description *scene, field owner, const char *format, ...) {
    if (scene->notice_count == SCENE_MAX_NOTICES) {
        scene->notices[SCENE_MAX_NOTICES - 1] = scene_print("further notes are left out");
        return;
    }
    scene_message notice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    scene->notices[scene->notice_count++] =
        scene_print("%s%s%s", owner.path, *owner.path ? ": " : "", notice.text);
}

void scene_note_file(scene_description *scene, field owner, scene_file *file) {
    if (file->described) {
        return;
    }
    file->described = true;
    const condense_mesh_survey *survey = file->survey;
    for (int i = 0; i < file->mesh->notice_count; i++) {
        scene_note(scene, owner, "%s", file->mesh->notices[i]);
    }
    if (survey->folded > 0) {
        scene_note(
            scene, owner,
            "folded elements, which overlap their neighbours and count as solid: %d (numbers %s)",
            survey->folded, scene_list_numbers(survey->folded_numbers, survey->folded).text);
    }
    if (survey->degenerate > 0) {
        scene_note(scene, owner, "flat elements dropped: %d (numbers %s)", survey->degenerate,
                   scene_list_numbers(survey->degenerate_numbers, survey->degenerate).text);
    }
}
