// The weights of bending. A triangle's curvature is Morley's: it follows from the angles between
// the triangle and the surface at the middles of its sides. The two angles at an edge add up to its
// hinge's, so a constant moment is in balance on any mesh. Sharing the hinge's angle by heights
// alone is up to a quarter too stiff, however fine the mesh. So the shares are corrected by the
// curvature that fits the five hinges round the edge, which makes them exact for every quadratic.
//
// The neighbours are unfolded into the triangle's plane. A symmetric 2 x 2 tensor is a fem_vector
// of xx, yy and sqrt(2) xy, so that the dot product contracts two.
#include "fem/shell/sheet.h"

// Keeps the fit bounded where five hinges do not tell the curvature. Elsewhere it takes about this
// share off the correction.
static const double FIT_DOUBT = 1e-3;
// A weight under this share of the largest is round-off, as most are on a regular mesh.
static const double NO_WEIGHT = 1e-9;

static fem_vector tensor_of(fem_vector a, fem_vector b) {
    return (fem_vector){{a.at[0] * b.at[0], a.at[1] * b.at[1],
                         M_SQRT1_2 * (a.at[0] * b.at[1] + a.at[1] * b.at[0])}};
}

// A weighted sum of an element's vertices.
typedef struct {
    double at[PLATE_MOST_VERTICES];
} blend;

static void blend_add(blend *sum, double factor, const blend *other) {
    for (int j = 0; j < PLATE_MOST_VERTICES; j++) {
        sum->at[j] += factor * other->at[j];
    }
}

static int place_of(sheet_bend *bend, int vertex) {
    int place = 0;
    while (place < bend->arity && bend->vertices[place] != vertex) {
        place++;
    }
    bend->vertices[place] = vertex;
    bend->arity += place == bend->arity;
    return place;
}

// ---- Hinges ----

// A triangle in the plane, seen from one of its sides. Its corners start with the one opposite.
typedef struct {
    int side;
    fem_vector corners[3], along, inward;
    double length, height, foot; // the opposite corner lies `foot` along the side
} flap;

static flap flap_of(int side, fem_vector apex, fem_vector from, fem_vector to) {
    flap f = {side, {apex, from, to}, .length = vector_distance(to, from)};
    f.along = vector_scale(1 / f.length, vector_minus(to, from));
    const fem_vector rise = vector_across(vector_minus(apex, from), f.along);
    f.height = vector_length(rise);
    f.inward = vector_scale(1 / f.height, rise);
    f.foot = vector_dot(vector_minus(apex, from), f.along);
    return f;
}

static flap flap_ahead(const flap *f, int ahead) {
    return flap_of(f->side - f->side % 3 + (f->side + ahead) % 3, f->corners[ahead],
                   f->corners[(ahead + 1) % 3], f->corners[(ahead + 2) % 3]);
}

static flap unfold_neighbour(const sheet_draft *s, const flap *f) {
    const int side = s->across[f->side];
    const flap own = flap_of(side, sheet_position(s, side, 0), sheet_position(s, side, 1),
                             sheet_position(s, side, 2));
    const bool alike = sheet_corner(s, side, 1) == sheet_corner(s, f->side, 1);
    const fem_vector from = f->corners[alike ? 1 : 2], to = f->corners[alike ? 2 : 1];
    const fem_vector foot = vector_add(from, alike ? own.foot : -own.foot, f->along);
    return flap_of(side, vector_add(foot, -own.height, f->inward), from, to);
}

// Under a curvature K, the flap's angle to the surface at the middle of its side is this : K.
static fem_vector flap_response(const flap *f) {
    const double lengthwise = f->foot * (f->foot - f->length) / (2 * f->height);
    fem_vector response = vector_scale(f->height / 2, tensor_of(f->inward, f->inward));
    response = vector_add(response, f->foot - f->length / 2, tensor_of(f->along, f->inward));
    return vector_add(response, lengthwise, tensor_of(f->along, f->along));
}

static void add_slope(const sheet_draft *s, const flap *f, sheet_bend *bend, blend *angle) {
    const double share = f->foot / f->length, weights[3] = {1, share - 1, -share};
    for (int a = 0; a < 3; a++) {
        angle->at[place_of(bend, sheet_corner(s, f->side, a))] += weights[a] / f->height;
    }
}

static bool is_held(const sheet_draft *s, int side) {
    const unsigned char *held = s->given.held;
    return held && held[sheet_corner(s, side, 0)] && held[sheet_corner(s, side, 1)] &&
           held[sheet_corner(s, side, 2)];
}

// Whether the neighbour there is held, or bends against another triangle.
static bool is_clamp(const sheet_draft *s, int side) {
    return is_held(s, s->across[side]) || s->across[s->across[side]] != side;
}

static double stiffness_at(const sheet_draft *s, int side) {
    const fem_moduli moduli = sheet_moduli_of(sheet_material(s, side / 3));
    return 2 * moduli.mu + moduli.lambda;
}

typedef struct {
    bool border, smooth; // it is smooth if the curvature is the same on both sides
    blend angle;
    fem_vector response; // the angle is this : K
    double share;        // of the angle that falls to the first flap
    flap beyond;
} hinge;

// A border has no moment, which also says something of the curvature.
static hinge hinge_of(const sheet_draft *s, const flap *f, sheet_bend *bend) {
    const int other = s->across[f->side];
    hinge h = {.border = other == SHEET_BORDER};
    if (h.border) {
        const fem_moduli moduli = sheet_moduli_of(sheet_material(s, f->side / 3));
        h.response = vector_add((fem_vector){{moduli.lambda, moduli.lambda, 0}}, 2 * moduli.mu,
                                tensor_of(f->inward, f->inward));
        return h;
    }
    const double give =
        is_clamp(s, f->side) ? 0 : stiffness_at(s, f->side) / stiffness_at(s, other);
    h.beyond = unfold_neighbour(s, f);
    h.smooth = give == 1;
    h.response = vector_add(flap_response(f), give, flap_response(&h.beyond));
    h.share = f->height / (f->height + give * h.beyond.height);
    add_slope(s, f, bend, &h.angle);
    add_slope(s, &h.beyond, bend, &h.angle);
    return h;
}

// Solves for a symmetric matrix, given by its rows.
static fem_vector solve(const fem_vector A[3], fem_vector b) {
    const fem_vector first = vector_cross(A[1], A[2]);
    fem_vector sum = vector_scale(b.at[0], first);
    sum = vector_add(sum, b.at[1], vector_cross(A[2], A[0]));
    sum = vector_add(sum, b.at[2], vector_cross(A[0], A[1]));
    return vector_scale(1 / vector_dot(A[0], first), sum);
}

// Adds `missing` : K to an angle, where K is the least-squares fit to the hinges.
static void add_fit(const hinge *const hinges[5], fem_vector missing, blend *angle) {
    fem_vector normal[3] = {{{FIT_DOUBT, 0, 0}}, {{0, FIT_DOUBT, 0}}, {{0, 0, FIT_DOUBT}}};
    fem_vector scaled[5];
    for (int k = 0; k < 5; k++) {
        const fem_vector response = hinges[k]->response;
        scaled[k] = vector_scale(1 / vector_dot(response, response), response);
        for (int i = 0; i < 3; i++) {
            normal[i] = vector_add(normal[i], response.at[i], scaled[k]);
        }
    }
    const fem_vector answer = solve(normal, missing);
    for (int k = 0; k < 5; k++) {
        blend_add(angle, vector_dot(answer, scaled[k]), &hinges[k]->angle);
    }
}

// The triangle's own angle at side `k`.
static blend share_angle(const sheet_draft *s, const flap *f, const hinge own[3], int k,
                         sheet_bend *bend) {
    blend angle = {0};
    blend_add(&angle, own[k].share, &own[k].angle);
    if (own[k].smooth) {
        const flap next = flap_ahead(&own[k].beyond, 1), last = flap_ahead(&own[k].beyond, 2);
        const hinge outer[2] = {hinge_of(s, &next, bend), hinge_of(s, &last, bend)};
        const fem_vector missing = vector_add(flap_response(f), -own[k].share, own[k].response);
        add_fit((const hinge *[]){own, own + 1, own + 2, outer, outer + 1}, missing, &angle);
    }
    return angle;
}

// ---- Elements ----

// The rows are R K, where |R K|^2 / 2 is the triangle's energy under the curvature K.
static void find_root(const sheet_draft *s, int t, double area, fem_vector R[PLATE_ROWS]) {
    const condense_fem_sheet *given = &s->given;
    const fem_moduli moduli = sheet_moduli_of(sheet_material(s, t));
    const double scale = sqrt(given->bending * area * pow(given->thickness, 3) / 12);
    const double plain = 2 * moduli.mu + moduli.lambda;
    const double first = sqrt(plain + given->warp), mixed = moduli.lambda / first;
    R[0] = (fem_vector){{scale * first, scale * mixed, 0}};
    R[1] = (fem_vector){{0, scale * sqrt(plain + given->weft - mixed * mixed), 0}};
    R[2] = (fem_vector){{0, 0, scale * sqrt(2 * moduli.mu)}};
}

// What a unit angle at one side adds to the rows. K is the sum of angle length / area n n'.
static fem_vector effect_of(const sheet_draft *s, const sheet_shape *shape, const flap *f) {
    const fem_vector K = vector_scale(2 / f->height, tensor_of(f->inward, f->inward));
    fem_vector R[PLATE_ROWS];
    find_root(s, f->side / 3, shape->area, R);
    return (fem_vector){{vector_dot(R[0], K), vector_dot(R[1], K), vector_dot(R[2], K)}};
}

// The moment is R' rows / area, and the stress on a face 6 moment / thickness^2.
sheet_record sheet_record_of(const sheet_draft *s, int t) {
    const double area = sheet_shape_of(s, t).area, thickness = s->given.thickness;
    sheet_record record = {.volume = area * thickness};
    find_root(s, t, area, record.row_stresses);
    for (int k = 0; k < PLATE_ROWS; k++) {
        record.row_stresses[k] =
            vector_scale(6 / (record.volume * thickness), record.row_stresses[k]);
        record.row_stresses[k].at[2] *= M_SQRT1_2;
    }
    return record;
}

// Finds the rest values. What a row has along the triangle at rest goes into the corners' weights,
// so that it turns with them.
static void come_to_rest(const sheet_draft *s, const sheet_shape *shape, sheet_bend *bend) {
    const fem_vector origin = vector_load(s->fem->rest, 3, bend->vertices[0]);
    for (int k = 0; k < PLATE_ROWS; k++) {
        fem_vector sum = {{0}}, local;
        for (int j = 1; j < bend->arity; j++) {
            const fem_vector position = vector_load(s->fem->rest, 3, bend->vertices[j]);
            sum = vector_add(sum, bend->weights[k][j], vector_minus(position, origin));
        }
        for (int i = 0; i < 3; i++) {
            local.at[i] = vector_dot(sum, shape->axes[i]);
        }
        for (int a = 0; a < 3; a++) {
            bend->weights[k][a] -= vector_dot(local, shape->gradients[a]);
        }
        bend->rest[k] = local.at[2];
    }
}

// Takes the rows, and keeps the corners and the other vertices that have any weight.
static void take_rows(const blend rows[PLATE_ROWS], sheet_bend *bend) {
    double sizes[PLATE_MOST_VERTICES], largest = 0;
    for (int j = 0; j < bend->arity; j++) {
        sizes[j] = fabs(rows[0].at[j]) + fabs(rows[1].at[j]) + fabs(rows[2].at[j]);
        largest = fmax(largest, sizes[j]);
    }
    int kept = 0;
    for (int j = 0; j < bend->arity; j++) {
        bend->vertices[kept] = bend->vertices[j];
        for (int k = 0; k < PLATE_ROWS; k++) {
            bend->weights[k][kept] = rows[k].at[j];
        }
        kept += j < 3 || !(sizes[j] <= NO_WEIGHT * largest);
    }
    bend->arity = kept > 3 ? kept : 0;
}

// A border's angle is free, and takes from the rows whatever lies along its own effect.
static void free_borders(const hinge own[3], fem_vector effects[3]) {
    for (int k = 0; k < 3; k++) {
        const fem_vector free = vector_unit(effects[k]);
        for (int other = 0; own[k].border && other < 3; other++) {
            effects[other] = other == k ? effects[k] : vector_across(effects[other], free);
        }
    }
}

sheet_bend sheet_plate(const sheet_draft *s, int t) {
    sheet_bend bend = {.rows = PLATE_ROWS};
    if (is_held(s, 3 * t)) {
        return bend;
    }
    const sheet_shape shape = sheet_shape_of(s, t);
    const flap first = flap_of(3 * t, shape.corners[0], shape.corners[1], shape.corners[2]);
    const flap flaps[3] = {first, flap_ahead(&first, 1), flap_ahead(&first, 2)};
    add_slope(s, &first, &bend, &(blend){0}); // lists the corners first
    hinge own[3];
    fem_vector effects[3];
    for (int k = 0; k < 3; k++) {
        effects[k] = effect_of(s, &shape, &flaps[k]);
        own[k] = hinge_of(s, &flaps[k], &bend);
    }
    free_borders(own, effects);
    blend rows[PLATE_ROWS] = {0};
    for (int k = 0; k < 3; k++) {
        const blend angle = share_angle(s, &flaps[k], own, k, &bend);
        for (int row = 0; row < PLATE_ROWS; row++) {
            blend_add(&rows[row], effects[k].at[row], &angle);
        }
    }
    take_rows(rows, &bend);
    come_to_rest(s, &shape, &bend);
    return bend;
}

sheet_bend sheet_hinge(const sheet_draft *s, int side) {
    const int other = s->across[side], t = side / 3, k = side % 3;
    sheet_bend bend = {.rows = HINGE_ROWS};
    if (other == SHEET_BORDER || is_held(s, side) || (other < side && !is_clamp(s, side))) {
        return bend;
    }
    const sheet_shape shape = sheet_shape_of(s, t);
    const flap first = flap_of(3 * t, shape.corners[0], shape.corners[1], shape.corners[2]);
    const flap f = flap_ahead(&first, k);
    add_slope(s, &first, &bend, &(blend){0});
    const hinge h = hinge_of(s, &f, &bend);
    // The triangle has its share of the hinge's energy, as it has of its angle.
    blend rows[PLATE_ROWS] = {0};
    blend_add(rows, sqrt(h.share) * vector_length(effect_of(s, &shape, &f)), &h.angle);
    memcpy(bend.weights[0], rows[0].at, sizeof rows[0].at);
    come_to_rest(s, &shape, &bend);
    return bend;
}
