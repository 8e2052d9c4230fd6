#include "fem/material.h"

#include "abi/sized.h"
#include "fem/memory.h"
#include <limits.h>

const char *condense_fem_model_name(condense_fem_model model) {
    static const char *const names[] = {
        "stable-neo-hookean", "neo-hookean", "corotated", "stvk", "linear",
        "mooney-rivlin",      "yeoh",        "ogden"};
    return (unsigned)model < sizeof names / sizeof *names ? names[model] : NULL;
}

// ---- Moduli ----

static double rubber_shear_modulus(const condense_fem_material *material) {
    if (material->model != CONDENSE_FEM_OGDEN) {
        return 2 * (material->c10 + (material->model == CONDENSE_FEM_YEOH ? 0 : material->c01));
    }
    double sum = 0;
    for (int k = 0; k < CONDENSE_FEM_OGDEN_TERMS; k++) {
        sum += material->mu[k];
    }
    return sum;
}

fem_moduli fem_moduli_of(const condense_fem_material *material, int model) {
    const double scale = model == FEM_DAMPING ? material->damping : 1;
    if (fem_is_rubber(material->model)) {
        const double mu = rubber_shear_modulus(material);
        return (fem_moduli){scale * mu, scale * (material->bulk - 2 * mu / 3)};
    }
    const double nu = material->poisson, mu = material->young / (2 * (1 + nu)) * scale;
    return (fem_moduli){mu, 2 * mu * nu / (1 - 2 * nu)};
}

fem_moduli fem_in_plane(const condense_fem_material *material, fem_moduli moduli) {
    if (material->thickness > 0) {
        moduli.lambda *= 2 * moduli.mu / (moduli.lambda + 2 * moduli.mu);
    }
    return moduli;
}

double fem_poisson_of(const condense_fem_material *material) {
    const fem_moduli own = fem_moduli_of(material, material->model);
    return fem_is_rubber(material->model) ? own.lambda / (2 * (own.lambda + own.mu))
                                          : material->poisson;
}

solver_error condense_fem_moduli(const condense_fem_material *material, double *young,
                                 double *poisson) {
    condense_fem_material own;
    if (!fem_read_material(material, &own)) {
        return SOLVER_BAD_ARGUMENT;
    }
    if (young) {
        *young = fem_is_rubber(own.model)
                     ? 2 * rubber_shear_modulus(&own) * (1 + fem_poisson_of(&own))
                     : own.young;
    }
    if (poisson) {
        *poisson = fem_poisson_of(&own);
    }
    return SOLVER_OK;
}

// ---- Checks ----

typedef struct {
    bool valid;
    const char *name, *rule;
    double value;
} verdict;

// The first exponent that is not valid, or else a valid one.
static double worst_alpha(const condense_fem_material *material) {
    for (int k = 0; material->model == CONDENSE_FEM_OGDEN && k < CONDENSE_FEM_OGDEN_TERMS; k++) {
        if (material->mu[k] != 0 && !fem_is_positive(fabs(material->alpha[k]))) {
            return material->alpha[k];
        }
    }
    return 1;
}

static verdict judge(const condense_fem_material *m, int dimension) {
    static const char positive[] = "positive and finite",
                      not_negative[] = "finite and not negative";
    const bool rubber = fem_is_rubber(m->model), yeoh = m->model == CONDENSE_FEM_YEOH;
    const double shear = rubber_shear_modulus(m), alpha = worst_alpha(m);
    const verdict checks[] = {
        {condense_fem_model_name(m->model), "the model", "a condense_fem_model", (int)m->model},
        {rubber || fem_is_positive(m->young), "Young's modulus", positive, m->young},
        {rubber || (m->poisson > -1 && m->poisson < 0.5), "the Poisson ratio",
         "above -1 and below 0.5", m->poisson},
        {!rubber || fem_is_positive(shear),
         m->model == CONDENSE_FEM_OGDEN ? "the sum of mu"
         : yeoh                         ? "2 c10"
                                        : "2 (c10 + c01)",
         "positive and finite, as it is the shear modulus", shear},
        {!rubber || fem_is_positive(m->bulk), "the bulk modulus", positive, m->bulk},
        {!yeoh || isfinite(m->c20), "c20", "finite", m->c20},
        {!yeoh || isfinite(m->c30), "c30", "finite", m->c30},
        {fem_is_positive(fabs(alpha)), "an alpha", "finite and not zero", alpha},
        {fem_is_non_negative(m->density), "the density", not_negative, m->density},
        {fem_is_non_negative(m->damping), "the damping", not_negative, m->damping},
        {fem_is_non_negative(m->fibre_stiffness), "the fibres' stiffness", not_negative,
         m->fibre_stiffness},
        {fem_is_non_negative(m->active_stress), "the active stress", not_negative,
         m->active_stress},
        {fem_is_non_negative(m->thickness), "the thickness", not_negative, m->thickness},
        {dimension == 2 || m->thickness == 0, "the thickness",
         "0, since plane stress needs two dimensions", m->thickness},
    };
    for (size_t k = 0; k < sizeof checks / sizeof *checks; k++) {
        if (!checks[k].valid) {
            return checks[k];
        }
    }
    return (verdict){.valid = true};
}

bool fem_read_material(const condense_fem_material *given, condense_fem_material *own) {
    abi_fault fault;
    return abi_read(given, own, sizeof *own, "material", &fault) && judge(own, 2).valid;
}

static solver_error check_material(condense_fem *fem, int index,
                                   const condense_fem_material *material) {
    const verdict v = judge(material, fem->dimension);
    return v.valid ? SOLVER_OK
                   : fem_fail(fem, SOLVER_BAD_ARGUMENT, "material %d: %s is %g; it must be %s",
                              index, v.name, v.value, v.rule);
}

solver_error fem_check_material_index(condense_fem *fem, int index, int count) {
    return index >= 0 && index < count
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_BAD_ARGUMENT,
                          "material %d is out of range: there are %d materials", index,
                          fem->material_count);
}

// ---- The list ----

solver_error fem_stage_materials(condense_fem *fem, int count, const condense_fem_material *given,
                                 int first_index) {
    if (count > INT_MAX - fem->material_count) {
        return fem_fail(fem, SOLVER_TOO_LARGE, "there would be more than %d materials", INT_MAX);
    }
    if (!FEM_RESERVE(fem, fem->materials, fem->material_count + count) ||
        !FEM_RESERVE(fem, fem->activations, fem->material_count + count)) {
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

solver_error condense_fem_set_activation(condense_fem *fem, int material, double activation) {
    const solver_error error =
        fem ? fem_check_material_index(fem, material, fem->material_count) : SOLVER_BAD_ARGUMENT;
    if (error) {
        return error;
    }
    if (!isfinite(activation)) {
        return fem_fail(fem, SOLVER_NOT_FINITE, "material %d: the activation is %g", material,
                        activation);
    }
    fem->activations[material] = activation;
    return SOLVER_OK;
}

void fem_material_lump(condense_fem *fem, int element, int vertex, double volume) {
    fem->masses[vertex] += fem_mass_of(fem_material_of(fem, element)) * volume;
    fem->joined[vertex] = true;
}
