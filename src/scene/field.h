// JSON values that know their path, such as pins[1].box, for messages. The first error is kept and
// later calls return harmless values, so a caller reads several fields and then asks field_ok once.
#ifndef SCENE_FIELD_H
#define SCENE_FIELD_H

#include "scene/scene.h"

#include <jansson.h>

typedef struct {
    json_t *json; // NULL when the key is absent
    char path[96];
    scene_message *error; // empty until something fails
} field;

// Products of several such numbers still fit in a double.
#define FIELD_LARGEST_NUMBER 1e50

#define FIELD_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool field_ok(field value) { return value.error->text[0] == '\0'; }
__attribute__((format(printf, 2, 3))) bool field_fail(field value, const char *format, ...);
// Refuses `name`, and suggests the nearest of `names`, which ends with NULL.
bool field_fail_unknown(field value, const char *kind, const char *name, const char *const *names);

field field_member(field object, const char *key);
field field_item(field list, int index);
// Zeroed memory, or NULL and an error.
void *field_allocate(field value, size_t count, size_t size);
// `items`, which are NULL or from an earlier call and number `count`, with zeroed room for `more`.
// After an error it is as it was.
void *field_extend(field value, void *items, size_t count, size_t more, size_t size);

// An absent list is empty. For all others, absence is an error.
int field_list(field value, int limit);
bool field_object(field value, const char *const *keys);
bool field_boolean(field value);
double field_number(field value);
double field_bounded(field value); // of either sign
double field_positive(field value);
double field_not_negative(field value);
int field_integer(field value, int low, int high);
const char *field_text(field value);
int field_choice(field value, const char *const *names); // in any letter case
// In two dimensions a third number may be given: a point's is ignored, and a vector's must be 0.
void field_point(field value, int dimension, double point[3]);
void field_vector(field value, int dimension, double vector[3]);
void field_direction(field value, int dimension, double direction[3]); // scaled to length 1
void field_two_points(field value, int dimension, const char *what, double points[2][3]);
void field_box(field value, int dimension, double corners[2][3]); // the low one, and the high

#endif
