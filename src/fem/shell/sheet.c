// Checks a sheet, and adds it to the handle.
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
    if (given->count > INT_MAX / 3 - fem->sheet_triangle_count) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "sheets may have at most %d triangles", INT_MAX / 3);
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
    const int index = sheet_material_index(&s->given, t);
    if (index < 0 || index >= s->given.material_count) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "triangle %d: material %d is out of range: there are %d materials", t,
                        index, s->given.material_count);
    }
    const condense_fem_material *material = sheet_material(s, t);
    if (sheet_law_of(material) == MEMBRANE_LAWS) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "material %d: a sheet cannot have the model %s",
                        index, condense_fem_model_name(material->model));
    }
    if (fem_has_fibres(material)) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT,
                        "material %d: a sheet has warp and weft in place of fibres", index);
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

static void commit_triangles(const sheet_draft *s) {
    for (int t = 0; t < s->given.count; t++) {
        sheet_record *record = &s->fem->sheet_records[s->fem->sheet_triangle_count++];
        *record = sheet_record_of(s, t);
        const fem_lump third = {sheet_material(s, t)->density * record->volume / 3, true};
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
    if (!FEM_RESERVE(fem, fem->sheet_records, fem->sheet_triangle_count + s.given.count) ||
        !sheet_append_terms(&s)) {
        fem_keep_parts(fem, parts_before);
        return fem_out_of_memory(fem);
    }
    error = fem_offer_parts(fem, parts_before);
    if (error) {
        return error;
    }
    commit_triangles(&s);
    return fem_send_masses(fem);
}
