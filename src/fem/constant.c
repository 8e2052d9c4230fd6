#include "fem/constant.h"

#include "fem/material.h"

static const double RELATIVE_STEP = 1e-5; // truncation and round-off both stay near 1e-10

typedef struct {
    double *value; // NULL if the model does not read it
    double scale;  // of a change that the model feels; 0 if the material has no term for it
} constant_place;

static constant_place find_ogden_constant(condense_fem_material *m, int index, double shear) {
    const int k = index % CONDENSE_FEM_OGDEN_TERMS;
    const bool exponent = index >= CONDENSE_FEM_OGDEN_TERMS;
    return (constant_place){exponent ? &m->alpha[k] : &m->mu[k], m->mu[k] == 0 ? 0
                                                                 : exponent    ? m->alpha[k]
                                                                               : shear};
}

static constant_place find_constant(condense_fem_material *m, condense_fem_constant constant) {
    const bool rubber = fem_is_rubber(m->model), yeoh = m->model == CONDENSE_FEM_YEOH;
    const bool ogden = m->model == CONDENSE_FEM_OGDEN;
    const double shear = fem_moduli_of(m, m->model).mu, fibres = fem_has_fibres(m) ? shear : 0;
    switch (constant) {
    case CONDENSE_FEM_YOUNG:
        return (constant_place){rubber ? NULL : &m->young, m->young};
    case CONDENSE_FEM_POISSON:
        return (constant_place){rubber ? NULL : &m->poisson,
                                fmin(0.5 - m->poisson, 1 + m->poisson)};
    case CONDENSE_FEM_DAMPING:
        return (constant_place){&m->damping, m->damping};
    case CONDENSE_FEM_BULK:
        return (constant_place){rubber ? &m->bulk : NULL, m->bulk};
    case CONDENSE_FEM_C10:
        return (constant_place){rubber && !ogden ? &m->c10 : NULL, shear};
    case CONDENSE_FEM_C01:
        return (constant_place){m->model == CONDENSE_FEM_MOONEY_RIVLIN ? &m->c01 : NULL, shear};
    case CONDENSE_FEM_C20:
        return (constant_place){yeoh ? &m->c20 : NULL, shear};
    case CONDENSE_FEM_C30:
        return (constant_place){yeoh ? &m->c30 : NULL, shear};
    case CONDENSE_FEM_FIBRE_STIFFNESS:
        return (constant_place){&m->fibre_stiffness, fibres};
    case CONDENSE_FEM_ACTIVE_STRESS:
        return (constant_place){&m->active_stress, fibres};
    default:
        return ogden ? find_ogden_constant(m, (int)constant - CONDENSE_FEM_MU, shear)
                     : (constant_place){0};
    }
}

double fem_vary_constant(condense_fem_material *material, condense_fem_constant constant,
                         int sign) {
    const constant_place place = find_constant(material, constant);
    if (!place.value) {
        return 0;
    }
    const double step = sign * RELATIVE_STEP * place.scale;
    *place.value += step;
    return step != 0 ? 0.5 / step : NAN;
}

solver_error fem_check_reversal(condense_fem *fem, const solver_handle *solver,
                                condense_fem_constant constant, const double *gradient) {
    if (!fem || !solver || !gradient) {
        return fem_fail(fem, SOLVER_BAD_ARGUMENT, "%s is NULL", solver ? "gradient" : "solver");
    }
    return (unsigned)constant < CONDENSE_FEM_CONSTANT_COUNT
               ? SOLVER_OK
               : fem_fail(fem, SOLVER_BAD_ARGUMENT, "%d is not a condense_fem_constant", constant);
}
