// The key "curve": the course of a load or a motion.
#include "scene/sections.h"

#include <math.h>

double scene_share(const scene_curve *curve, double progress) {
    if (curve->count == 0) {
        return progress;
    }
    const double *moments = curve->moments, *shares = curve->shares;
    int low = 0, high = curve->count - 1;
    if (progress <= moments[low] || progress >= moments[high]) {
        return shares[progress <= moments[low] ? low : high];
    }
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        if (moments[middle] <= progress) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const double along = (progress - moments[low]) / (moments[high] - moments[low]);
    return shares[low] + along * (shares[high] - shares[low]);
}

static double *allocate_points(field list, int count, scene_description *scene) {
    scene->curves = field_extend(list, scene->curves, scene->curve_count, 1, sizeof(double *));
    double *numbers = field_ok(list) ? field_allocate(list, count, sizeof(double[2])) : NULL;
    if (numbers) {
        scene->curves[scene->curve_count++] = numbers;
    }
    return numbers;
}

scene_curve scene_read_curve(field entry, scene_description *scene) {
    const field list = field_member(entry, "curve");
    const int count = field_list(list, SCENE_MAX_CURVE_POINTS);
    if (list.json && count == 0) {
        field_fail(list, "needs at least one [time, share]");
    }
    double *moments = count > 0 ? allocate_points(list, count, scene) : NULL;
    if (!moments) {
        return (scene_curve){0};
    }
    const double duration = scene->dt > 0 ? scene->dt * scene->steps : 1;
    double *shares = moments + count, earlier = -INFINITY;
    for (int i = 0; i < count && field_ok(list); i++) {
        const field pair = field_item(list, i);
        if (json_array_size(pair.json) != 2) {
            field_fail(pair, "expected [time, share]");
        }
        const double time = field_bounded(field_item(pair, 0));
        if (time <= earlier) {
            field_fail(pair, "the times must rise, and %g follows %g", time, earlier);
        }
        moments[i] = time / duration;
        shares[i] = field_bounded(field_item(pair, 1));
        earlier = time;
    }
    return (scene_curve){count, moments, shares};
}

scene_curve scene_default_load_curve(const scene_description *scene) {
    static const double START = 0, WHOLE = 1;
    return (scene_curve){scene->dt > 0 ? 1 : 0, &START, &WHOLE};
}

scene_curve scene_read_load_curve(field entry, scene_description *scene) {
    const scene_curve curve = scene_read_curve(entry, scene);
    return curve.count > 0 ? curve : scene_default_load_curve(scene);
}
