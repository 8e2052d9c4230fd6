#include "draws.h"

#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { DRAWS = 100, STEPS = 30 };

// Each is drawn round the modulus at which it sags by a good part of its size.
static const struct {
    const char *name;
    double young;
    int dimension;
} BODIES[] = {{"dinosaur", 1e6, 3}, {"rod", 1e7, 3},     {"frog", 2e5, 3},        {"bunny", 3e5, 3},
              {"elbow", 2e5, 3},    {"bimetal", 2e8, 3}, {"kangaroo-2d", 5e6, 2}, {"bar", 1e6, 3},
              {"bar", 1e6, 3},      {"bar", 1e6, 3}};
static const char *const MODELS[] = {"stable-neo-hookean", "neo-hookean", "corotated", "stvk"};

#define CHOICE(seed, choices) (choices)[nrand48(seed) % (sizeof(choices) / sizeof *(choices))]

static double between(unsigned short *seed, double low, double high) {
    return low + (high - low) * erand48(seed);
}

static double spread(unsigned short *seed, double low, double high) {
    return exp(between(seed, log(low), log(high)));
}

static json_t *draw_gravity(unsigned short *seed, int dimension) {
    const double heading = between(seed, 0, 2 * M_PI);
    const double up = dimension == 3 ? between(seed, -1, 1) : 0, level = sqrt(1 - up * up);
    json_t *gravity = json_pack("[ff]", 9.81 * level * cos(heading), 9.81 * level * sin(heading));
    if (dimension == 3) {
        json_array_append_new(gravity, json_real(9.81 * up));
    }
    return gravity;
}

// From a slender bar to a cube, whose far end may be turned or pulled.
static void draw_box(unsigned short *seed, json_t *entry) {
    const double tets = spread(seed, 3000, 60000), width = spread(seed, 0.08, 1);
    const double height = width * spread(seed, 0.3, 1), cell = cbrt(6 * width * height / tets);
    json_object_set_new(entry, "lengths", json_pack("[fff]", 1.0, height, width));
    json_object_set_new(
        entry, "cells",
        json_pack("[iii]", (int)ceil(1 / cell), (int)ceil(height / cell), (int)ceil(width / cell)));
    json_t *pins = json_pack("[{s[[iii][iii]]}]", "box", 0, -9, -9, 0, 9, 9);
    json_object_set_new(json_object_get(entry, "scene"), "pins", pins);
    const long motion = nrand48(seed) % 3;
    if (motion == 0) {
        return;
    }
    json_t *end = json_pack("{s[[fii][iii]]}", "box", 0.9999, -9, -9, 9, 9, 9);
    json_array_append_new(pins, end);
    if (motion == 1) {
        json_object_set_new(end, "translate", json_pack("[fii]", between(seed, -0.2, 0.6), 0, 0));
    } else {
        json_object_set_new(end, "rotate",
                            json_pack("{s[iii]s[iff]sf}", "axis", 1, 0, 0, "center", 0, height / 2,
                                      width / 2, "degrees", between(seed, 20, 120)));
    }
}

static json_t *draw(int number) {
    unsigned short seed[3] = {0x330e, (unsigned short)(7919 * number), (unsigned short)number};
    const size_t body = &CHOICE(seed, BODIES) - BODIES;
    const char *model = CHOICE(seed, MODELS);
    const double young = BODIES[body].young * spread(seed, 0.5, 100);
    const double poisson = between(seed, 0.2, 0.45), h = spread(seed, 0.002, 0.2);
    json_t *entry =
        json_pack("{sssss{s{sssfsf}s{sfsi}so}}", "suites", "policies", "like", BODIES[body].name,
                  "scene", "material", "model", model, "young", young, "poisson", poisson, "time",
                  "dt", h, "steps", STEPS, "gravity", draw_gravity(seed, BODIES[body].dimension));
    if (bench_listed("bar", BODIES[body].name)) {
        draw_box(seed, entry);
    }
    return entry;
}

void draws_add(json_t *table) {
    for (int number = 1; number <= DRAWS; number++) {
        json_object_set_new(table, bench_format("draw-%d", number).text, draw(number));
    }
}
