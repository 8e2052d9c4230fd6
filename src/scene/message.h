// Text for the user, which is cut short where it does not fit.
#ifndef SCENE_MESSAGE_H
#define SCENE_MESSAGE_H

#include <stdbool.h>

typedef struct {
    char text[1024];
} scene_message;

// These three take a format as printf does. The last writes the message, and returns false.
__attribute__((format(printf, 1, 2))) scene_message scene_print(const char *format, ...);
__attribute__((format(printf, 2, 3))) void scene_append(scene_message *message, const char *format,
                                                        ...);
__attribute__((format(printf, 2, 3))) bool scene_fail(scene_message *message, const char *format,
                                                      ...);

// "17, 20, 31, ...": the first few of a list of element numbers.
scene_message scene_list_numbers(const int *numbers, int count);
// "[1, 0.5, 0]"
scene_message scene_print_point(const double point[3], int dimension);

#endif
