// The keys "scale", "rotate" and "translate", which place bodies, and move pins and obstacles.
#include "scene/sections.h"
#include "space/vector.h"

#include <string.h>

void scene_move(const scene_motion *motion, double progress, const double rest[3],
                double moved[3]) {
    const double share = scene_share(&motion->curve, progress);
    vector_add(rest, share, motion->translate, moved);
    if (motion->radians != 0) {
        // Rodrigues: R r - r = sin(angle) a x r + (1 - cos(angle)) a x (a x r)
        const double angle = share * motion->radians;
        double arm[3], across[3], inward[3];
        vector_add(rest, -1, motion->center, arm);
        vector_cross(motion->axis, arm, across);
        vector_cross(motion->axis, across, inward);
        vector_add(moved, sin(angle), across, moved);
        vector_add(moved, 1 - cos(angle), inward, moved);
    }
}

condense_collision_pose scene_pose(const scene_motion *motion, double progress) {
    condense_collision_pose pose = {.size = sizeof pose};
    scene_move(motion, progress, (double[3]){0}, pose.translation);
    scene_motion turn_back = {.radians = -motion->radians, .curve = motion->curve};
    memcpy(turn_back.axis, motion->axis, sizeof motion->axis);
    for (int row = 0; row < 3; row++) { // R' e_row
        const double axis[3] = {row == 0, row == 1, row == 2};
        scene_move(&turn_back, progress, axis, pose.rotation[row]);
    }
    return pose;
}

static void read_rotation(field rotate, int dimension, scene_motion *motion) {
    const field axis = field_member(rotate, "axis"), degrees = field_member(rotate, "degrees");
    field_object(rotate, FIELD_NAMES("axis", "center", "degrees"));
    motion->axis[2] = 1;
    if (axis.json || dimension == 3) {
        field_direction(axis, 3, motion->axis);
    }
    if (dimension == 2 && (motion->axis[0] != 0 || motion->axis[1] != 0)) {
        field_fail(axis, "must lie along z, as the mesh is two-dimensional");
    }
    field_point(field_member(rotate, "center"), dimension, motion->center);
    const double angle = field_number(degrees);
    double farthest = angle;
    for (int i = 0; i < motion->curve.count; i++) {
        const double reached = angle * motion->curve.shares[i];
        farthest = fabs(reached) > fabs(farthest) ? reached : farthest;
    }
    if (fabs(farthest) > SCENE_MAX_DEGREES) {
        field_fail(degrees, "%g is past the limit of %d", farthest, SCENE_MAX_DEGREES);
    }
    motion->radians = angle * M_PI / 180;
}

scene_motion scene_read_motion(field entry, scene_description *scene) {
    const int dimension = scene->mesh->dimension;
    const field translate = field_member(entry, "translate"),
                rotate = field_member(entry, "rotate");
    scene_motion motion = {.curve = scene_read_curve(entry, scene)};
    if (translate.json) {
        field_vector(translate, dimension, motion.translate);
    }
    if (rotate.json) {
        read_rotation(rotate, dimension, &motion);
    }
    return motion;
}

double scene_scale_mesh(field entry, const condense_mesh *mesh, double *positions) {
    const field scale = field_member(entry, "scale");
    const double factor = scale.json ? field_positive(scale) : 1;
    for (size_t i = 0; i < (size_t)mesh->vertex_count * mesh->dimension; i++) {
        positions[i] = factor * mesh->positions[i];
    }
    return factor;
}
