#include "scene/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

scene_message scene_print(const char *format, ...) {
    scene_message message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    return message;
}

void scene_append(scene_message *message, const char *format, ...) {
    const size_t length = strlen(message->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + length, sizeof message->text - length, format, arguments);
    va_end(arguments);
}

bool scene_fail(scene_message *message, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    return false;
}

scene_message scene_list_numbers(const int *numbers, int count) {
    enum { MOST_LISTED = 20 };
    scene_message list = {""};
    for (int i = 0; i < count && i < MOST_LISTED; i++) {
        const char *after = i == count - 1 ? "" : i == MOST_LISTED - 1 ? ", ..." : ", ";
        scene_append(&list, "%d%s", numbers[i], after);
    }
    return list;
}

scene_message scene_print_point(const double point[3], int dimension) {
    return scene_print(dimension == 3 ? "[%.7g, %.7g, %.7g]" : "[%.7g, %.7g]", point[0], point[1],
                       point[2]);
}
