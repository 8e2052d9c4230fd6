#include "picture/legend.h"
#include "picture/raster.h"
#include "scene/simulation.h"

#include <gdfontl.h>
#include <math.h>

enum { BAR_WIDTH = 18, INTERVALS = 5, MARGIN = 14, INK = 0x333333 };

// Of the stiffness. A scale ends no lower, so that round-off is not shown as stress.
static const double LEAST_STRESS = 1e-9;
// Of the way between ticks. A field that only just passes one does not get another.
static const double TICK_SLACK = 0.05;

// Every tick of the bar is a multiple of the same round number.
legend_scale legend_choose_scale(const scene_description *scene, double low, double high) {
    static const double ROUND[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20};
    const double *range = scene->picture.range;
    if (range[0] < range[1]) {
        return (legend_scale){range[0], range[1]};
    }
    double young = 0;
    condense_fem_moduli(scene->materials, &young, NULL);
    const double least = scene_shows_stress(scene) ? LEAST_STRESS * young : 0;
    const double span = fmax(high - low, least), interval = span > 0 ? span / INTERVALS : 1;
    const double decade = pow(10, floor(log10(interval)));
    const double end = low + span - TICK_SLACK * interval;
    legend_scale scale = {0, -INFINITY};
    for (size_t i = 0; i < sizeof ROUND / sizeof *ROUND && scale.high < end; i++) {
        const double tick = ROUND[i] * decade;
        scale.low = tick * floor(low / tick + TICK_SLACK);
        scale.high = scale.low + INTERVALS * tick;
    }
    return scale.high > scale.low ? scale : (legend_scale){0, 1};
}

typedef struct {
    char text[16];
} short_number;

// One style for the bar and the caption: 400k and 2.5M, where %g gives 400000 and 2.5e+06.
static short_number shorten(double value) {
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T"};
    const int thousands =
        fabs(value) >= 1e3 && fabs(value) < 1e12 ? (int)log10(fabs(value)) / 3 : 0;
    short_number number;
    snprintf(number.text, sizeof number.text, "%.4g%s", value / pow(1e3, thousands),
             PREFIXES[thousands]);
    return number;
}

static void print_at(gdImagePtr image, int x, int middle, const char *text) {
    gdFontPtr font = gdFontGetLarge();
    gdImageString(image, font, x, middle - font->h / 2, (unsigned char *)text, INK);
}

static void draw_bar(gdImagePtr image, scene_picture_field field, legend_scale scale,
                     legend_scale extremes) {
    const int left = gdImageSX(image) - LEGEND_WIDTH + MARGIN, right = left + BAR_WIDTH;
    const int top = gdImageSY(image) / 4, bottom = gdImageSY(image) * 3 / 4;
    for (int y = top; y <= bottom; y++) {
        gdImageLine(image, left, y, right, y,
                    raster_colour(RASTER_TOP_TINT * (bottom - y) / (bottom - top)));
    }
    const bool von_mises = field == SCENE_FIELD_VON_MISES;
    print_at(image, left, top - 44, von_mises ? "von Mises" : "");
    print_at(image, left, top - 26, von_mises ? "stress" : SCENE_FIELD_NAMES[field]);
    const double span = scale.high - scale.low;
    for (int tick = 0; tick <= INTERVALS; tick++) {
        const int y = bottom - (bottom - top) * tick / INTERVALS;
        const double value = scale.low + span * tick / INTERVALS;
        const bool exceeded = (tick == 0 && extremes.low < scale.low) ||
                              (tick == INTERVALS && extremes.high > scale.high);
        char label[32];
        snprintf(label, sizeof label, "%s%s", shorten(fabs(value) < 1e-9 * span ? 0 : value).text,
                 exceeded ? " +" : "");
        gdImageLine(image, right, y, right + 4, y, INK);
        print_at(image, right + 9, y, label);
    }
}

void legend_draw(gdImagePtr image, const scene_description *scene, int step, legend_scale scale,
                 legend_scale extremes) {
    char caption[160], least[32] = "", factor[48] = "";
    if (extremes.low < 0) {
        snprintf(least, sizeof least, "   least %s", shorten(extremes.low).text);
    }
    if (scene->picture.deformation != 1) {
        snprintf(factor, sizeof factor, "   deformation x %g", scene->picture.deformation);
    }
    snprintf(caption, sizeof caption, "step %d of %d   %s %.4g%s   peak %s%s", step, scene->steps,
             scene->dt > 0 ? "time" : "load", scene_time(scene, step), least,
             shorten(extremes.high).text, factor);
    print_at(image, MARGIN, gdImageSY(image) - LEGEND_CAPTION_HEIGHT / 2, caption);
    draw_bar(image, scene->picture.field, scale, extremes);
}
