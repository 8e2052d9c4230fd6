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
    const double bending =
        given->no_bending ? 0 : given->bending * (2 * moduli.mu + moduli.lambda) / 12;
    p[MEMBRANE_TENSION] =
        TENSION_SHARE * volume * given->thickness * sqrt(bending * material->density);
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

// The time step h at which the plate's stiffness, times 1 + damping / h, is MOST_UNHINGED times its
// mass over h^2.
static double longest_unhinged_step(const sheet_draft *s, int t, const sheet_bend *plate) {
    const condense_fem_material *material = sheet_material(s, t);
    const double mass = material->density * s->given.thickness * sheet_shape_of(s, t).area;
    double stiffness = 0;
    for (int k = 0; k < plate->rows; k++) {
        for (int j = 0; j < plate->arity; j++) {
            stiffness += plate->weights[k][j] * plate->weights[k][j];
        }
    }
    const double half = material->damping / 2;
    return stiffness > 0 ? sqrt(half * half + MOST_UNHINGED * mass / stiffness) - half : INFINITY;
}

// Plates of each arity are a term.
static bool append_bending(sheet_draft *s, double *hinged_from) {
    const bending_kernels *kernels = ISA_SELECT(bending_table, s->fem->isa);
    pending_term plates[PLATE_MOST_VERTICES + 1], dampers[PLATE_MOST_VERTICES + 1];
    pending_term hinges = {kernels->hinge, NULL, SOLVER_TERM_GUIDE, NULL};
    for (int arity = 0; arity <= PLATE_MOST_VERTICES; arity++) {
        plates[arity] = (pending_term){kernels->plate, kernels->measure, SOLVER_TERM_GUIDED, NULL};
        dampers[arity] = (pending_term){kernels->damping, NULL,
                                        SOLVER_TERM_GUIDED | SOLVER_TERM_NEEDS_START, NULL};
    }
    bool ok = sheet_find_neighbours(s);
    for (int t = 0; t < s->given.count && ok; t++) {
        const double damping = sheet_material(s, t)->damping;
        const sheet_bend plate = sheet_plate(s, t);
        *hinged_from = fmin(*hinged_from, longest_unhinged_step(s, t, &plate));
        ok = append_bend(s, t, &plates[plate.arity], &plate) &&
             (damping == 0 || append_bend(s, t, &dampers[plate.arity], &plate));
        for (int side = 3 * t; side < 3 * t + 3 && ok; side++) {
            const sheet_bend hinge = sheet_hinge(s, side);
            ok = append_bend(s, t, &hinges, &hinge);
        }
    }
    if (hinges.part) {
        hinges.part->term.size = sizeof(solver_term);
        hinges.part->term.least_time_step = *hinged_from;
    }
    FEM_RELEASE(s->fem, s->across);
    return ok;
}

bool sheet_append_terms(sheet_draft *s) {
    double hinged_from = INFINITY;
    return (s->given.no_bending || append_bending(s, &hinged_from)) &&
           append_membranes(s, hinged_from);
}
