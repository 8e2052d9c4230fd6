#include "plot/plot.h"

#include <math.h>
#include <plplot.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Lengths are in points.
enum { PANEL_WIDTH = 380, PANEL_HEIGHT = 300, TITLE_HEIGHT = 28, FONT_SIZE = 11, LEGEND_ROW = 18 };
enum { MARGIN_LEFT = 66, MARGIN_RIGHT = 16, MARGIN_TOP = 28, MARGIN_BOTTOM = 48 };
enum { LEGEND_SAMPLE = 30, MAX_LEGEND_ROWS = 32, MAX_TEXT = 256 };
enum { PAPER, INK, GRID, GREY, FIRST_METHOD, COLOUR_COUNT = FIRST_METHOD + 5 };

// Okabe and Ito's colours, which colour-blind readers can tell apart. Longer names come first.
static const char *const METHODS[] = {"newton", "cd", "jgs2", "cc-default", "cc"};
static const int COLOURS[COLOUR_COUNT] = {0xffffff, 0x222222, 0xe4e4e4, 0x888888, 0x000000,
                                          0xe69f00, 0x009e73, 0xd55e00, 0x0072b2};
static const int AXIS_COLOURS[] = {3, 2, 4}; // of those methods: red, green and blue

typedef struct {
    int columns, rows;
    double width, height;
    int legend_count;
    const plot_series *legend[MAX_LEGEND_ROWS];
    bool any_failed;
} page_layout;

static const char FAILED_LABEL[] = "did not converge";

// PLplot reads '#' as the start of a command, and XML has no place for control characters.
static const char *literal(const char *text, char escaped[MAX_TEXT]) {
    enum { LONGEST_LETTER = 4 }; // in bytes of UTF-8; none is cut
    size_t length = 0;
    for (; text && *text; text++) {
        const unsigned char byte = *text;
        const bool continues = (byte & 0xc0) == 0x80;
        if (length >= MAX_TEXT - (continues ? 1 : LONGEST_LETTER)) {
            break;
        }
        escaped[length++] = (char)(byte < ' ' ? '?' : byte);
        if (byte == '#') {
            escaped[length++] = '#';
        }
    }
    escaped[length] = '\0';
    return escaped;
}

static void choose_pen(const plot_series *series) {
    static const PLINT marks[][2] = {{0}, {2200, 2200}, {500, 500}, {2200, 500}};
    static const PLINT spaces[][2] = {{0}, {1300, 1300}, {900, 900}, {900, 900}};
    const char *name = series->method ? series->method : series->label;
    int colour = GREY;
    for (int m = 0; name && colour == GREY && m < COLOUR_COUNT - FIRST_METHOD; m++) {
        if (strncmp(name, METHODS[m], strlen(METHODS[m])) == 0) {
            colour = FIRST_METHOD + m;
        }
    }
    if (name && name[0] >= 'x' && name[0] <= 'z' && !name[1]) {
        colour = FIRST_METHOD + AXIS_COLOURS[name[0] - 'x'];
    }
    plcol0(colour);
    plwidth(1.6);
    plstyl(series->style == PLOT_SOLID ? 0 : 2, marks[series->style], spaces[series->style]);
}

// Drawn as shapes, because a font's symbols are not centred on their point.
static void draw_marker(double x, double y, bool failed) {
    PLFLT window[4], viewport[4], resolution[2];
    PLINT page[2], offset[2];
    plgvpw(&window[0], &window[1], &window[2], &window[3]);
    plgvpd(&viewport[0], &viewport[1], &viewport[2], &viewport[3]);
    plgpage(&resolution[0], &resolution[1], &page[0], &page[1], &offset[0], &offset[1]);
    const double radius = failed ? 4 : 2.2;
    const double dx = radius * (window[1] - window[0]) / ((viewport[1] - viewport[0]) * page[0]);
    const double dy = radius * (window[3] - window[2]) / ((viewport[3] - viewport[2]) * page[1]);
    if (failed) {
        pljoin(x - dx, y - dy, x + dx, y + dy);
        pljoin(x - dx, y + dy, x + dx, y - dy);
        return;
    }
    enum { SIDES = 10 };
    double xs[SIDES], ys[SIDES];
    for (int i = 0; i < SIDES; i++) {
        xs[i] = x + dx * cos(2 * M_PI * i / SIDES);
        ys[i] = y + dy * sin(2 * M_PI * i / SIDES);
    }
    plfill(SIDES, xs, ys);
}

static double position(const plot_axis *axis, double value) {
    return axis->logarithmic ? log10(value) : value;
}

static void find_range(const plot_panel *panel, bool vertical, double range[2]) {
    const plot_axis *axis = vertical ? &panel->y : &panel->x;
    if (axis->low != axis->high) {
        range[0] = position(axis, axis->low);
        range[1] = position(axis, axis->high);
        return;
    }
    double low = INFINITY, high = -INFINITY;
    for (int s = 0; s < panel->series_count; s++) {
        const plot_series *series = &panel->series[s];
        for (int i = 0; i < series->count; i++) {
            const double value = position(axis, vertical ? series->y[i] : series->x[i]);
            if (isfinite(value)) {
                low = fmin(low, value);
                high = fmax(high, value);
            }
        }
    }
    if (low > high) {
        low = high = 0;
    }
    if (axis->logarithmic && floor(high) - ceil(low) < 1) { // at least two labelled ticks
        low = floor(low);
        high = fmax(ceil(high), low + 1);
    }
    // Labels have six digits, so they could not tell the ticks of a narrower range apart.
    const bool level = high - low <= 1e-4 * fabs(high);
    const double padding = !level ? 0.04 * (high - low) : high != 0 ? 0.1 * fabs(high) : 1;
    range[0] = low - padding;
    range[1] = high + padding;
}

static void draw_series(const plot_panel *panel, const plot_series *series) {
    enum { RUN = 256 };
    double x[RUN], y[RUN];
    int length = 0;
    choose_pen(series);
    for (int i = 0; i < series->count; i++) {
        const double px = position(&panel->x, series->x[i]), py = position(&panel->y, series->y[i]);
        const bool visible = isfinite(px) && isfinite(py);
        if (visible) {
            x[length] = px;
            y[length++] = py;
        }
        if (length > 1 && (!visible || length == RUN || i == series->count - 1)) {
            plline(length, x, y);
            x[0] = px;
            y[0] = py;
            length = 1;
        }
        length = visible ? length : 0;
    }
    plstyl(0, NULL, NULL);
    for (int i = 0; i < series->count; i++) {
        const double px = position(&panel->x, series->x[i]), py = position(&panel->y, series->y[i]);
        const bool failed = series->failed && series->failed[i];
        if (isfinite(px + py) && (failed || series->markers || series->count == 1)) {
            draw_marker(px, py, failed);
        }
    }
}

static void label_tick(PLINT axis, PLFLT value, char *label, PLINT size, PLPointer data) {
    const plot_panel *panel = data;
    if (axis == PL_X_AXIS ? panel->x.logarithmic : panel->y.logarithmic) {
        snprintf(label, size, "10#u%ld", lround(value));
    } else {
        PLFLT window[4];
        plgvpw(&window[0], &window[1], &window[2], &window[3]);
        const double span = axis == PL_X_AXIS ? window[1] - window[0] : window[3] - window[2];
        snprintf(label, size, "%g", fabs(value) < 1e-9 * fabs(span) ? 0 : value); // less round-off
    }
}

static void draw_axes(const plot_panel *panel, const double x[2], const double y[2]) {
    // Logarithmic axes tick every decade, unless their labels would collide.
    const double x_tick = panel->x.logarithmic ? ceil(fabs(x[1] - x[0]) / 8) : 0;
    const double y_tick = panel->y.logarithmic ? ceil(fabs(y[1] - y[0]) / 9) : 0;
    char text[MAX_TEXT];
    plstyl(0, NULL, NULL);
    plwidth(0.7);
    plcol0(GRID);
    plbox("g", x_tick, 0, "g", y_tick, 0);
    plcol0(INK);
    plslabelfunc(label_tick, (void *)panel);
    plbox(x_tick == 1 ? "binotsl" : "binot", x_tick, 0, y_tick == 1 ? "binotslv" : "binotv", y_tick,
          0);
    plmtex("b", 3.6, 0.5, 0.5, literal(panel->x.label, text));
    plmtex("l", 6.0, 0.5, 0.5, literal(panel->y.label, text));
    plmtex("t", 1.3, 0.5, 0.5, literal(panel->title, text));
}

static void draw_panel(const page_layout *page, const plot_panel *panel, int column, int row) {
    const double left = column * PANEL_WIDTH, bottom = (page->rows - 1 - row) * PANEL_HEIGHT;
    double x[2], y[2];
    find_range(panel, false, x);
    find_range(panel, true, y);
    plvpor((left + MARGIN_LEFT) / page->width, (left + PANEL_WIDTH - MARGIN_RIGHT) / page->width,
           (bottom + MARGIN_BOTTOM) / page->height,
           (bottom + PANEL_HEIGHT - MARGIN_TOP) / page->height);
    plwind(x[0], x[1], y[0], y[1]);
    draw_axes(panel, x, y);
    for (int s = 0; s < panel->series_count; s++) {
        draw_series(panel, &panel->series[s]);
    }
}

static void draw_title_and_legend(const page_layout *page, const char *title) {
    const double left = page->columns * PANEL_WIDTH, text_left = left + LEGEND_SAMPLE + 8;
    double y = page->rows * PANEL_HEIGHT - MARGIN_TOP - LEGEND_ROW / 2.0;
    char text[MAX_TEXT];
    plvpor(0, 1, 0, 1);
    plwind(0, page->width, 0, page->height);
    for (int i = 0; i < page->legend_count; i++) {
        choose_pen(page->legend[i]);
        pljoin(left, y, left + LEGEND_SAMPLE, y);
        plcol0(INK);
        plptex(text_left, y, 1, 0, 0, literal(page->legend[i]->label, text));
        y -= LEGEND_ROW;
    }
    plcol0(INK);
    if (page->any_failed) {
        plstyl(0, NULL, NULL);
        draw_marker(left + LEGEND_SAMPLE / 2.0, y, true);
        plptex(text_left, y, 1, 0, 0, FAILED_LABEL);
    }
    plschr(0, 1.2);
    plptex(page->width / 2, page->height - TITLE_HEIGHT * 0.6, 1, 0, 0.5, literal(title, text));
}

static void add_to_legend(page_layout *page, const plot_series *series) {
    for (int i = 0; series->failed && i < series->count; i++) {
        page->any_failed |= series->failed[i];
    }
    bool listed = !series->label || page->legend_count == MAX_LEGEND_ROWS;
    for (int i = 0; i < page->legend_count && !listed; i++) {
        listed = strcmp(page->legend[i]->label, series->label) == 0;
    }
    if (!listed) {
        page->legend[page->legend_count++] = series;
    }
}

static page_layout lay_out(const plot_figure *figure) {
    const int panels = figure->panel_count > 0 ? figure->panel_count : 1;
    page_layout page = {.columns = figure->columns > 0 ? figure->columns : (int)fmin(panels, 3)};
    page.rows = (panels + page.columns - 1) / page.columns;
    for (int p = 0; p < figure->panel_count; p++) {
        for (int s = 0; s < figure->panels[p].series_count; s++) {
            add_to_legend(&page, &figure->panels[p].series[s]);
        }
    }
    double longest = page.any_failed ? sizeof FAILED_LABEL : 0;
    for (int i = 0; i < page.legend_count; i++) {
        longest = fmax(longest, strlen(page.legend[i]->label));
    }
    page.width = ceil(page.columns * PANEL_WIDTH + LEGEND_SAMPLE + 20 + 0.6 * FONT_SIZE * longest);
    page.height = page.rows * PANEL_HEIGHT + (figure->title ? TITLE_HEIGHT : 0);
    return page;
}

static void begin_page(const page_layout *page, FILE *stream) {
    plsdev("svg");
    plsfile(stream);
    plspage(0, 0, (PLINT)page->width, (PLINT)page->height, 0, 0);
    plscmap0n(COLOUR_COUNT);
    for (int c = 0; c < COLOUR_COUNT; c++) {
        plscol0(c, COLOURS[c] >> 16, (COLOURS[c] >> 8) & 0xff, COLOURS[c] & 0xff);
    }
    plinit();
    pladv(0);
    const double millimetres_a_point = 25.4 / 72, cap_height = 0.75;
    plschr(FONT_SIZE * millimetres_a_point * cap_height, 1);
    plsmaj(1.2, 1);
    plsmin(0.6, 1);
}

char *plot_svg(const plot_figure *figure, size_t *size) {
    char *text = NULL;
    FILE *stream = open_memstream(&text, size);
    if (!stream) {
        return NULL;
    }
    const page_layout page = lay_out(figure);
    begin_page(&page, stream);
    for (int p = 0; p < figure->panel_count; p++) {
        draw_panel(&page, &figure->panels[p], p % page.columns, p / page.columns);
    }
    draw_title_and_legend(&page, figure->title);
    plend(); // closes the stream
    return text;
}

bool plot_save(const plot_figure *figure, const char *path) {
    size_t size = 0;
    char *text = plot_svg(figure, &size);
    FILE *file = text ? fopen(path, "w") : NULL;
    bool saved = file && fwrite(text, 1, size, file) == size;
    if (file && fclose(file) != 0) {
        saved = false;
    }
    free(text);
    return saved;
}
