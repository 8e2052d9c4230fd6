// The key "picture".
#include "scene/sections.h"
#include "space/vector.h"

const char *const SCENE_FIELD_NAMES[] = {"von_mises", "displacement", "velocity",  "pressure",
                                         "stress_xx", "stress_yy",    "stress_zz", "stress_xy",
                                         "stress_yz", "stress_xz",    NULL};

static void read_camera(field camera, int dimension, scene_picture *picture) {
    const field from = field_member(camera, "from"), up = field_member(camera, "up");
    field_object(camera, FIELD_NAMES("from", "up"));
    if (from.json && dimension == 2) {
        field_fail(from, "a plane mesh is always seen along z");
    } else if (from.json) {
        field_direction(from, dimension, picture->from);
    }
    if (up.json) {
        field_direction(up, dimension, picture->up);
    }
    if (fabs(vector_dot(picture->from, picture->up)) > SCENE_PARALLEL_COSINE) {
        field_fail(up, "lies along \"from\"");
    }
}

static void read_range(field pair, double range[2]) {
    if (json_array_size(pair.json) != 2) {
        field_fail(pair, "expected [low, high]");
    }
    range[0] = field_bounded(field_item(pair, 0));
    range[1] = field_bounded(field_item(pair, 1));
    if (range[0] >= range[1]) {
        field_fail(pair, "the low end, %g, must be below the high end, %g", range[0], range[1]);
    }
}

void scene_read_picture(field keys, scene_description *scene) {
    const field camera = field_member(keys, "camera"), name = field_member(keys, "field");
    const field range = field_member(keys, "range"), factor = field_member(keys, "deformation");
    scene_picture *picture = &scene->picture;
    if (keys.json) {
        field_object(keys, FIELD_NAMES("camera", "field", "range", "deformation"));
    }
    if (camera.json) {
        read_camera(camera, scene->mesh->dimension, picture);
    }
    if (name.json) {
        picture->field = (scene_picture_field)field_choice(name, SCENE_FIELD_NAMES);
    }
    if (range.json) {
        read_range(range, picture->range);
    }
    picture->deformation = factor.json ? field_not_negative(factor) : 1;
}
