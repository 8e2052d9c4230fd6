// A sheet's terms. Its exact Hessian joins vertices three edges apart, and is often indefinite, so
// time steps get guides: the membrane without its compression, and for the bending either hinges
// or, where inertia outweighs it, a tension. That joins only neighbours, which quarters a rebuild.
#include "fem/memory.h"
#include "fem/shell/sheet.h"

// A tension serves while no triangle's bending is this many times stiffer than its inertia. Past
// that, short wrinkles cost more iterations than the cheaper rebuilds save.
static const double MOST_UNHINGED = 4;
// A wave number k meets the stiffness M + D k^4, which M + T k^2 follows best at about this
// T / sqrt(M D).
static const double TENSION_SHARE = 0.8;
// An element's sharpness is its stiffness over D / area: about 3 on a good mesh, and the squared
// ratio of length to height beside a sliver. Past the first figure no hinge resembles a plate,
// which then guides itself. Past the second, doubles could not resolve the rest, so it is made
// softer.
static const double SHARP = 1e3, SHARPEST = 1e7;

// A term, which its first element makes.
typedef struct {
    fem_kernel *evaluate, *measure; // it stores energy if it can be measured
    unsigned flags;
    fem_part *part;
} pending_term;

static bool append_element(const sheet_draft *s, int t, pending_term *to, int arity,
                           const int *vertices, int parameter_count, const double *parameters) {
    condense_fem *fem = s->fem;
    if (!to->part) {
        to->part = fem_append_part(fem, 0, arity, parameter_count, to->evaluate);
    }
    fem_part *part = to->part;
    if (!part || !fem_reserve_rows(fem, part, part->term.count + (size_t)1) ||
        (to->measure && !FEM_RESERVE(fem, part->sheet_places, part->term.count + (size_t)1))) {
        return false;
    }
    const int row = part->term.count++;
    part->term.flags |= to->flags;
    part->sheet_law = (int)sheet_law_of(sheet_material(s, t));
    if (to->measure) {
        part->measure_sheet = to->measure;
        part->stores_energy = true;
        part->sheet_places[row] = fem->sheet_triangle_count + t;
    }
    memcpy(fem_row_stencil(part, row), vertices, arity * sizeof *vertices);
    memcpy(fem_row_parameters(part, row), parameters, parameter_count * sizeof *parameters);
    return true;
}

// D, along the stiffer threads.
static double rigidity_of(const sheet_draft *s, int t) {
    const condense_fem_sheet *given = &s->given;
    const fem_moduli moduli = sheet_moduli_of(sheet_material(s, t));
    const double modulus = 2 * moduli.mu + moduli.lambda + fmax(given->warp, given->weft);
    return given->no_bending ? 0 : given->bending * modulus * pow(given->thickness, 3) / 12;
}

static void describe_membrane(const sheet_draft *s, int t, double p[MEMBRANE_GUIDE_PARAMETERS]) {
    const condense_fem_sheet *given = &s->given;
    const sheet_shape shape = sheet_shape_of(s, t);
    const condense_fem_material *material = sheet_material(s, t);
    const fem_moduli moduli = sheet_moduli_of(material);
    const double volume = shape.area * given->thickness, stretch = given->strain_limit;
    vector_store(shape.gradients[1], 2, p + MEMBRANE_SHAPE);
    vector_store(shape.gradients[2], 2, p + MEMBRANE_SHAPE + 2);
    p[MEMBRANE_MU] = volume * moduli.mu;
    p[MEMBRANE_LAMBDA] = volume * moduli.lambda;
    p[MEMBRANE_THREADS] = volume * given->warp;
    p[MEMBRANE_THREADS + 1] = volume * given->weft;
    p[MEMBRANE_LIMIT] = stretch > 0 ? stretch * (1 + stretch / 2) : INFINITY;
    p[MEMBRANE_DAMPING] = material->damping;
    if (material->model == CONDENSE_FEM_MOONEY_RIVLIN) {
        p[MEMBRANE_C01] = volume * material->c01;
    } else if (material->model == CONDENSE_FEM_YEOH) {
        p[MEMBRANE_C20] = volume * material->c20;
        p[MEMBRANE_C30] = volume * material->c30;
    }
    p[MEMBRANE_TENSION] =
        TENSION_SHARE * shape.area * sqrt(rigidity_of(s, t) * material->density * given->thickness);
}

static bool append_membranes(const sheet_draft *s, double hinged_from) {
    const membrane_kernels *kernels = ISA_SELECT(membrane_table, s->fem->isa);
    pending_term terms[MEMBRANE_LAWS], guides[MEMBRANE_LAWS];
    for (int law = 0; law < MEMBRANE_LAWS; law++) {
        terms[law] = (pending_term){kernels->evaluate, kernels->measure, SOLVER_TERM_GUIDED, NULL};
        guides[law] = (pending_term){kernels->guide, NULL, SOLVER_TERM_GUIDE, NULL};
    }
    bool ok = true;
    for (int t = 0; t < s->given.count && ok; t++) {
        const membrane_law law = sheet_law_of(sheet_material(s, t));
        const int *corners = s->given.triangles + 3 * t;
        double p[MEMBRANE_GUIDE_PARAMETERS] = {[MEMBRANE_HINGED_FROM] = hinged_from};
        describe_membrane(s, t, p);
        terms[law].flags |= p[MEMBRANE_DAMPING] > 0 ? SOLVER_TERM_NEEDS_START : 0;
        ok = append_element(s, t, &terms[law], 3, corners, MEMBRANE_PARAMETERS, p) &&
             append_element(s, t, &guides[law], 3, corners, MEMBRANE_GUIDE_PARAMETERS, p);
    }
    return ok;
}

static bool append_bend(const sheet_draft *s, int t, pending_term *to, const sheet_bend *bend) {
    double p[BENDING_FIRST_ROW + PLATE_ROWS * PLATE_MOST_VERTICES] = {
        [BENDING_DAMPING] = sheet_material(s, t)->damping};
    int count = BENDING_FIRST_ROW;
    for (int k = 0; k < bend->rows; k++) {
        for (int j = 0; j < bend->arity; j++) {
            p[count++] = j == 0 ? bend->rest[k] : bend->weights[k][j];
        }
    }
    return bend->arity == 0 || append_element(s, t, to, bend->arity, bend->vertices, count, p);
}

static double stiffness_of(const sheet_bend *bend) {
    double stiffness = 0;
    for (int k = 0; k < bend->rows; k++) {
        for (int j = 0; j < bend->arity; j++) {
            stiffness += bend->weights[k][j] * bend->weights[k][j];
        }
    }
    return stiffness;
}

static void blunt(sheet_bend *bend, double sharpness) {
    const double scale = sqrt(fmin(1, SHARPEST / sharpness));
    for (int k = 0; k < bend->rows; k++) {
        bend->rest[k] *= scale;
        for (int j = 0; j < bend->arity; j++) {
            bend->weights[k][j] *= scale;
        }
    }
}

// The time step h at which a stiffness, times 1 + damping / h, is MOST_UNHINGED mass / h^2.
static double longest_unhinged_step(double stiffness, double mass, double damping) {
    const double half = damping / 2;
    return stiffness > 0 ? sqrt(half * half + MOST_UNHINGED * mass / stiffness) - half : INFINITY;
}

// Plates are sorted by whether they are guided, and then by their arity.
typedef struct {
    pending_term plates[2][PLATE_MOST_VERTICES + 1], dampers[2][PLATE_MOST_VERTICES + 1], hinges;
    double hinged_from;
} bending_terms;

static bool append_plate(const sheet_draft *s, int t, bending_terms *terms) {
    const condense_fem_material *material = sheet_material(s, t);
    const double area = sheet_shape_of(s, t).area, unit = rigidity_of(s, t) / area;
    sheet_bend plate = sheet_plate(s, t);
    const double stiffness = stiffness_of(&plate),
                 mass = material->density * s->given.thickness * area;
    const bool guided = stiffness <= SHARP * unit;
    if (guided) {
        terms->hinged_from =
            fmin(terms->hinged_from, longest_unhinged_step(stiffness, mass, material->damping));
    } else {
        blunt(&plate, stiffness / unit);
    }
    bool ok =
        append_bend(s, t, &terms->plates[guided][plate.arity], &plate) &&
        (material->damping == 0 || append_bend(s, t, &terms->dampers[guided][plate.arity], &plate));
    for (int side = 3 * t; side < 3 * t + 3 && ok; side++) {
        const sheet_bend hinge = sheet_hinge(s, side);
        ok = stiffness_of(&hinge) > SHARP * unit || append_bend(s, t, &terms->hinges, &hinge);
    }
    return ok;
}

static bool append_bending(sheet_draft *s, double *hinged_from) {
    const bending_kernels *kernels = ISA_SELECT(bending_table, s->fem->isa);
    bending_terms terms = {.hinges = {kernels->hinge, NULL, SOLVER_TERM_GUIDE, NULL},
                           .hinged_from = INFINITY};
    for (int guided = 0; guided < 2; guided++) {
        const unsigned flags = guided ? SOLVER_TERM_GUIDED : 0;
        for (int arity = 0; arity <= PLATE_MOST_VERTICES; arity++) {
            terms.plates[guided][arity] =
                (pending_term){kernels->plate, kernels->measure, flags, NULL};
            terms.dampers[guided][arity] =
                (pending_term){kernels->damping, NULL, flags | SOLVER_TERM_NEEDS_START, NULL};
        }
    }
    bool ok = sheet_find_neighbours(s);
    for (int t = 0; t < s->given.count && ok; t++) {
        ok = append_plate(s, t, &terms);
    }
    *hinged_from = terms.hinged_from;
    if (terms.hinges.part) {
        terms.hinges.part->term.size = sizeof(solver_term);
        terms.hinges.part->term.least_time_step = *hinged_from;
    }
    FEM_RELEASE(s->fem, s->across);
    return ok;
}

bool sheet_append_terms(sheet_draft *s) {
    double hinged_from = INFINITY;
    return (s->given.no_bending || append_bending(s, &hinged_from)) &&
           append_membranes(s, hinged_from);
}
