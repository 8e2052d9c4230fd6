// Line plots as SVG. PLplot draws them and keeps global state: call from one thread at a time.
#ifndef PLOT_PLOT_H
#define PLOT_PLOT_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { PLOT_SOLID, PLOT_DASHED, PLOT_DOTTED, PLOT_DASH_DOTTED } plot_style;

// A point that is not finite, or not positive on a logarithmic axis, leaves a gap in its line.
typedef struct {
    const char *label; // in the legend, once for the whole figure; NULL leaves it out
    // Picks the colour: "newton", "cd", "jgs2", "cc" or "cc-default", with any suffix, or an axis:
    // "x", "y" or "z". Any other name is grey, for theory and limits. NULL means the label.
    const char *method;
    plot_style style;
    bool markers;
    int count;
    const double *x;
    const double *y;
    const bool *failed; // optional: these points are crossed out, as "did not converge"
} plot_series;

typedef struct {
    const char *label; // UTF-8, with the unit
    bool logarithmic;
    double low, high; // from the data when they are equal
} plot_axis;

typedef struct {
    const char *title;
    plot_axis x, y;
    int series_count;
    const plot_series *series;
} plot_panel;

typedef struct {
    const char *title;
    int panel_count;
    const plot_panel *panels;
    int columns; // default: up to three panels in a row
} plot_figure;

// The SVG text, which the caller frees, or NULL when out of memory.
char *plot_svg(const plot_figure *figure, size_t *size);
// False, with errno set, when the file could not be written.
bool plot_save(const plot_figure *figure, const char *path);

#endif
