#include "fem/material.h"

#include "fem/memory.h"
#include <limits.h>

const char *condense_fem_model_name(condense_fem_model model) {
    static const char *const names[] = {"stable-neo-hookean", "neo-hookean", "corotated", "stvk",
                                        "linear"};
    return (unsigned)model < sizeof names / sizeof *names ? names[model] : NULL;
}

static solver_error check_material(condense_fem *fem, int index,
                                   const condense_fem_material *material) {
    const struct {
        bool valid;
        const char *name, *rule;
        double value;
    } checks[] = {
        {condense_fem_model_name(material->model), "the model", "a condense_fem_model",
         (int)material->model},
        {fem_is_positive(material->young), "Young's modulus", "positive and finite",
         material->young},
        {material->poisson > -1 && material->poisson < 0.5, "the Poisson ratio",
         "above -1 and below 0.5", material->poisson},
        {fem_is_non_negative(material->density), "the density", "finite and not negative",
         material->density},
        {fem_is_non_negative(material->damping), "the damping", "finite and not negative",
         material->damping},
    };
    for (size_t k = 0; k < sizeof checks / sizeof *checks; k++) {
        if (!checks[k].valid) {
            return fem_fail(fem, SOLVER_BAD_ARGUMENT, "material %d: %s is %g; it must be %s", index,
                            checks[k].name, checks[k].value, checks[k].rule);
        }
    }
    return SOLVER_OK;
}

solver_error fem_stage_materials(condense_fem *fem, int count, const condense_fem_material *given,
                                 int first_index) {
    if (count > INT_MAX - fem->material_count) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "there would be more than %d materials", INT_MAX);
    }
    if (!FEM_RESERVE(fem, fem->materials, fem->material_count + count)) {
        return fem_out_of_memory(fem);
    }
    const char *next = (const char *)given;
    solver_error error = SOLVER_OK;
    for (int m = 0; m < count && !error; m++) {
        condense_fem_material *own = &fem->materials[fem->material_count + m];
        error = fem_read_struct(fem, "material", next, own, sizeof *own);
        if (!error) {
            next += own->size; // the stride of the host's version of the struct
            error = check_material(fem, first_index + m, own);
        }
    }
    return error;
}

void fem_material_lump(condense_fem *fem, int element, int vertex, double volume) {
    fem->masses[vertex] += fem_material_of(fem, element)->density * volume / (fem->dimension + 1);
    fem->joined[vertex] = true;
}
