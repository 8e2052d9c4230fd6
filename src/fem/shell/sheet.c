// Checks a sheet, and makes its terms.
#include "fem/shell/sheet.h"

#include "abi/sized.h"
#include "fem/install.h"
#include "fem/material.h"
#include "fem/memory.h"
#include "fem/vertices.h"
#include <limits.h>

ABI_ENDS_WITH(condense_fem_sheet, no_bending);

// As in a solid: a triangle is flat if its area is under this share of its longest edge, squared.
static const double FLAT = 1e-12;

// MEMBRANE_LAWS if a sheet cannot have it.
static membrane_law law_of(const condense_fem_material *material) {
    switch (material->model) {
    case CONDENSE_FEM_STABLE_NEO_HOOKEAN:
    case CONDENSE_FEM_NEO_HOOKEAN:
        return MEMBRANE_NEO_HOOKEAN;
    case CONDENSE_FEM_COROTATED:
        return MEMBRANE_COROTATED;
    case CONDENSE_FEM_STVK:
        return MEMBRANE_STVK;
    default:
        return MEMBRANE_LAWS;
    }
}

// ---- Checks ----

static solver_error check_numbers(condense_fem *fem, const condense_fem_sheet *given) {
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"bending", given->bending},
                   {"strain_limit", given->strain_limit},
                   {"warp", given->warp},
                   {"weft", given->weft},
                   {"material_count", given->material_count}};
    if (fem->dimension != 3) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "a sheet needs 3 dimensions");
    }
    if (given->count > INT_MAX / 3) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "a sheet has at most %d triangles", INT_MAX / 3);
    }
    if (!fem_is_positive(given->thickness)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "sheet: the thickness is %g; it must be positive and finite",
                        given->thickness);
    }
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++) {
        if (!fem_is_non_negative(numbers[k].value)) {
            return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                            "sheet: %s is %g; it must be finite and not negative", numbers[k].name,
                            numbers[k].value);
        }
    }
    if ((given->warp > 0 || given->weft > 0) && !given->warp_directions) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "sheet: warp and weft need warp_directions");
    }
    return SOLVER_OK;
}

static solver_error check_triangle(const sheet_draft *s, int t) {
    condense_fem *fem = s->fem;
    const int index = s->given.material_of ? s->given.material_of[t] : 0;
    if (index < 0 || index >= s->given.material_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "triangle %d: material %d is out of range: there are %d materials", t,
                        index, s->given.material_count);
    }
    const condense_fem_material *material = sheet_material(s, t);
    if (law_of(material) == MEMBRANE_LAWS) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "material %d: a sheet cannot have the model %s",
                        index, condense_fem_model_name(material->model));
    }
    const double area = sheet_shape_of(s, t).area, *directions = s->given.warp_directions;
    double longest = 0;
    for (int a = 0; a < 3; a++) {
        longest = fmax(
            longest, vector_distance(sheet_position(s, 3 * t, a), sheet_position(s, 3 * t, a + 1)));
    }
    if (!isfinite(area) ||
        (directions && !isfinite(vector_length(vector_load(directions, 3, t))))) {
        return fem_fail(fem, SOLVER_NOT_FINITE,
                        "triangle %d: a rest position or its warp is not finite, or too large", t);
    }
    if (area <= FLAT * longest * longest) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "triangle %d is flat: its area is %g, and its longest edge %g", t, area,
                        longest);
    }
    return fem_check_mass(fem, "triangle", t, material->density * s->given.thickness * area);
}

static solver_error check_sheet(sheet_draft *s) {
    condense_fem *fem = s->fem;
    const condense_fem_sheet *given = &s->given;
    solver_error error = check_numbers(fem, given);
    error = error ? error : fem_check_stencils(fem, "triangle", given->count, 3, given->triangles);
    error = error ? error : fem_stage_materials(fem, given->material_count, given->materials, 0);
    s->materials = error ? NULL : fem->materials + fem->material_count;
    for (int t = 0; t < given->count && !error; t++) {
        error = check_triangle(s, t);
    }
    return error;
}

// ---- Terms ----

// Appends a row to a part, which the first row makes. Returns its parameters, or NULL.
static double *append_row(condense_fem *fem, fem_part **part, fem_kernel *evaluate, int arity,
                          const int *vertices, int parameter_count) {
    *part = *part ? *part : fem_append_part(fem, 0, arity, parameter_count, evaluate);
    if (!*part || !fem_reserve_rows(fem, *part, (*part)->term.count + (size_t)1)) {
        return NULL;
    }
    const int row = (*part)->term.count++;
    memcpy(fem_row_stencil(*part, row), vertices, arity * sizeof *vertices);
    return fem_row_parameters(*part, row);
}

static bool append_membranes(const sheet_draft *s) {
    const membrane_kernels *kernels = ISA_SELECT(membrane_table, s->fem->isa);
    const condense_fem_sheet *given = &s->given;
    const double stretch = given->strain_limit;
    fem_part *parts[MEMBRANE_LAWS] = {0};
    for (int t = 0; t < given->count; t++) {
        const condense_fem_material *material = sheet_material(s, t);
        const membrane_law law = law_of(material);
        double *p = append_row(s->fem, &parts[law], kernels->evaluate[law], 3,
                               given->triangles + 3 * t, MEMBRANE_PARAMETERS);
        if (!p) {
            return false;
        }
        const sheet_shape shape = sheet_shape_of(s, t);
        const sheet_moduli moduli = sheet_moduli_of(material);
        const double volume = shape.area * given->thickness;
        vector_store(shape.gradients[1], 2, p + MEMBRANE_SHAPE);
        vector_store(shape.gradients[2], 2, p + MEMBRANE_SHAPE + 2);
        p[MEMBRANE_MU] = volume * moduli.mu;
        p[MEMBRANE_LAMBDA] = volume * moduli.lambda;
        p[MEMBRANE_THREADS] = volume * given->warp;
        p[MEMBRANE_THREADS + 1] = volume * given->weft;
        p[MEMBRANE_LIMIT] = stretch > 0 ? stretch * (1 + stretch / 2) : INFINITY;
        p[MEMBRANE_DAMPING] = material->damping;
        parts[law]->term.flags |= material->damping > 0 ? SOLVER_TERM_NEEDS_START : 0;
    }
    return true;
}

// To the part for its elasticity, and to the one for its damping if it has any.
static bool append_bend(condense_fem *fem, fem_part *parts[2], fem_kernel *const kernels[2],
                        int rows, const sheet_bend *bend, double damping) {
    for (int damps = 0; bend->arity > 0 && damps <= (damping > 0); damps++) {
        double *p = append_row(fem, &parts[damps], kernels[damps], bend->arity, bend->vertices,
                               rows * bend->arity);
        if (!p) {
            return false;
        }
        for (int k = 0; k < rows; k++, p += bend->arity) {
            memcpy(p, bend->weights[k], bend->arity * sizeof *p);
            p[0] = damps ? damping : bend->rest[k];
        }
        parts[damps]->term.flags |= damps ? SOLVER_TERM_NEEDS_START : 0;
    }
    return true;
}

static bool append_bending(sheet_draft *s) {
    const bending_kernels *kernels = ISA_SELECT(bending_table, s->fem->isa);
    fem_part *plates[BENDING_MOST_VERTICES + 1][2] = {0};
    bool ok = sheet_find_neighbours(s);
    for (int t = 0; t < s->given.count && ok; t++) {
        const sheet_bend plate = sheet_plate(s, t);
        ok = append_bend(s->fem, plates[plate.arity], kernels->plate, BENDING_ROWS, &plate,
                         sheet_material(s, t)->damping);
    }
    FEM_RELEASE(s->fem, s->across);
    return ok;
}

static void lump_at_corners(const sheet_draft *s) {
    for (int t = 0; t < s->given.count; t++) {
        const double volume = s->given.thickness * sheet_shape_of(s, t).area;
        const fem_lump third = {sheet_material(s, t)->density * volume / 3, true};
        for (int a = 0; a < 3; a++) {
            fem_add_lump(s->fem, sheet_corner(s, 3 * t, a), third);
        }
    }
}

solver_error condense_fem_add_sheet(condense_fem *fem, const condense_fem_sheet *sheet) {
    sheet_draft s = {.fem = fem};
    solver_error error = fem_read_struct(fem, "sheet", sheet, &s.given, sizeof s.given);
    s.given.material_count += s.given.material_count == 0;
    s.given.bending += s.given.bending == 0;
    error = error ? error : check_sheet(&s);
    if (error) {
        return error;
    }
    const int parts_before = fem->part_count;
    if (!append_membranes(&s) || (!s.given.no_bending && !append_bending(&s))) {
        fem_keep_parts(fem, parts_before);
        return fem_out_of_memory(fem);
    }
    error = fem_offer_parts(fem, parts_before);
    if (error) {
        return error;
    }
    lump_at_corners(&s);
    return fem_send_masses(fem);
}
