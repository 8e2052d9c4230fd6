#include "scene/field.h"
#include "scene/spelling.h"
#include "space/vector.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool field_fail(field value, const char *format, ...) {
    if (!field_ok(value)) {
        return false;
    }
    scene_message cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    return scene_fail(value.error, "%s%s%s", value.path, *value.path ? ": " : "", cause.text);
}

bool field_fail_unknown(field value, const char *kind, const char *name, const char *const *names) {
    const char *nearest = spelling_nearest(name, names);
    if (nearest) {
        return field_fail(value, "unknown %s \"%.80s\"; did you mean \"%s\"?", kind, name, nearest);
    }
    char list[512] = "";
    size_t length = 0;
    for (; *names && length < sizeof list; names++) {
        length += snprintf(list + length, sizeof list - length, "%s%s", length ? ", " : "", *names);
    }
    return field_fail(value, "unknown %s \"%.80s\"; %s%s", kind, name,
                      length ? "choose from " : "there are none", list);
}

field field_member(field object, const char *key) {
    field member = {.json = json_object_get(object.json, key), .error = object.error};
    snprintf(member.path, sizeof member.path, "%.60s%s%.30s", object.path, *object.path ? "." : "",
             key);
    return member;
}

field field_item(field list, int index) {
    field item = {.json = json_array_get(list.json, index), .error = list.error};
    snprintf(item.path, sizeof item.path, "%.80s[%d]", list.path, index);
    return item;
}

void *field_allocate(field value, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        field_fail(value, "out of memory");
    }
    return memory;
}

// Room doubles, so that many small extensions copy little.
static size_t room_for(size_t count) {
    size_t room = 1;
    while (room < count) {
        room *= 2;
    }
    return room;
}

void *field_extend(field value, void *items, size_t count, size_t more, size_t size) {
    char *extended = items && count + more <= room_for(count)
                         ? items
                         : realloc(items, room_for(count + more) * size);
    if (!extended) {
        field_fail(value, "out of memory");
        return items;
    }
    memset(extended + count * size, 0, more * size);
    return extended;
}

static bool expect(field value, bool holds, const char *what) {
    if (holds) {
        return field_ok(value);
    }
    if (!value.json) {
        return field_fail(value, "missing; expected %s", what);
    }
    char *found =
        json_dumps(value.json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    field_fail(value, "expected %s, not %.60s", what, found ? found : "this");
    free(found);
    return false;
}

int field_list(field value, int limit) {
    if (!value.json || !expect(value, json_is_array(value.json), "a list [...]")) {
        return 0;
    }
    if (json_array_size(value.json) > (size_t)limit) {
        return field_fail(value, "%zu entries; the limit is %d", json_array_size(value.json),
                          limit);
    }
    return (int)json_array_size(value.json);
}

bool field_object(field value, const char *const *keys) {
    if (!expect(value, json_is_object(value.json), "an object {...}")) {
        return false;
    }
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(value.json, key, member) {
        const char *const *known = keys;
        while (*known && strcmp(*known, key) != 0) {
            known++;
        }
        if (!*known) {
            return field_fail_unknown(value, "key", key, keys);
        }
    }
    return true;
}

bool field_boolean(field value) {
    return expect(value, json_is_boolean(value.json), "true or false") && json_is_true(value.json);
}

double field_number(field value) {
    return expect(value, json_is_number(value.json), "a number") ? json_number_value(value.json)
                                                                 : 0;
}

double field_bounded(field value) {
    const double number = field_number(value);
    return expect(value, fabs(number) <= FIELD_LARGEST_NUMBER, "a number from -1e50 to 1e50")
               ? number
               : 0;
}

double field_positive(field value) {
    const double number = field_number(value);
    const bool valid =
        expect(value, number > 0, "a positive number") &&
        expect(value, number >= 1 / FIELD_LARGEST_NUMBER && number <= FIELD_LARGEST_NUMBER,
               "a number from 1e-50 to 1e50");
    return valid ? number : 1;
}

double field_not_negative(field value) {
    const double number = field_number(value);
    return expect(value, number >= 0 && number <= FIELD_LARGEST_NUMBER, "a number from 0 to 1e50")
               ? number
               : 0;
}

int field_integer(field value, int low, int high) {
    const double number = field_number(value);
    char what[64];
    snprintf(what, sizeof what, "a whole number from %d to %d", low, high);
    return expect(value, number == floor(number) && number >= low && number <= high, what)
               ? (int)number
               : low;
}

const char *field_text(field value) {
    return expect(value, json_is_string(value.json), "text in quotes")
               ? json_string_value(value.json)
               : "";
}

int field_choice(field value, const char *const *names) {
    const char *name = field_text(value);
    for (int index = 0; names[index]; index++) {
        if (strcasecmp(name, names[index]) == 0) {
            return index;
        }
    }
    field_fail_unknown(value, "value", name, names);
    return 0;
}

static void read_numbers(field value, int dimension, double numbers[3]) {
    const int count = (int)json_array_size(value.json);
    numbers[0] = numbers[1] = numbers[2] = 0;
    if (expect(value, count == dimension || count == 3, dimension == 3 ? "[x, y, z]" : "[x, y]")) {
        for (int k = 0; k < count; k++) {
            numbers[k] = field_number(field_item(value, k));
        }
    }
}

void field_point(field value, int dimension, double point[3]) {
    read_numbers(value, dimension, point);
    point[2] = dimension == 3 ? point[2] : 0;
}

void field_vector(field value, int dimension, double vector[3]) {
    read_numbers(value, dimension, vector);
    expect(value, vector_length(vector) <= FIELD_LARGEST_NUMBER, "a length of at most 1e50");
    expect(value, dimension == 3 || vector[2] == 0, "z = 0, as the mesh is two-dimensional");
}

void field_direction(field value, int dimension, double direction[3]) {
    field_vector(value, dimension, direction);
    expect(value, vector_normalize(direction) > 0, "a direction that is not zero");
}

void field_two_points(field value, int dimension, const char *what, double points[2][3]) {
    if (json_array_size(value.json) != 2) {
        field_fail(value, "expected %s", what);
    }
    field_point(field_item(value, 0), dimension, points[0]);
    field_point(field_item(value, 1), dimension, points[1]);
}

void field_box(field value, int dimension, double corners[2][3]) {
    field_two_points(value, dimension, "two corners, [low, high]", corners);
    for (int k = 0; k < 3; k++) {
        if (corners[0][k] > corners[1][k]) {
            field_fail(value, "the low corner's %c, %g, is above the high corner's, %g", "xyz"[k],
                       corners[0][k], corners[1][k]);
        }
    }
}
