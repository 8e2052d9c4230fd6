// The handle's list of materials.
#ifndef FEM_MATERIAL_H
#define FEM_MATERIAL_H

#include "fem/handle.h"

static inline const condense_fem_material *fem_material_of(const condense_fem *fem, int element) {
    return &fem->materials[fem->material_of[element]];
}

typedef struct {
    double mu, lambda;
} fem_moduli;

// Lame's constants, or for FEM_DAMPING the viscosities.
static inline fem_moduli fem_moduli_of(const condense_fem_material *material, int model) {
    const double nu = material->poisson;
    const double mu =
        material->young / (2 * (1 + nu)) * (model == FEM_DAMPING ? material->damping : 1);
    return (fem_moduli){mu, 2 * mu * nu / (1 - 2 * nu)};
}

// An element is in one term for its elasticity, and in one for its damping if it has any.
typedef enum { FEM_ELASTIC, FEM_VISCOUS, FEM_ROLE_COUNT } fem_role;
enum { FEM_NO_MODEL = -1 };

static inline fem_role fem_role_of(int model) {
    return model == FEM_DAMPING ? FEM_VISCOUS : FEM_ELASTIC;
}

static inline int fem_model_for(const condense_fem_material *material, fem_role role) {
    if (role == FEM_ELASTIC) {
        return (int)material->model;
    }
    return material->damping > 0 ? FEM_DAMPING : FEM_NO_MODEL;
}

// Checks a host's materials and copies them behind the handle's, where they do not count yet.
// Messages number them from `first_index`.
solver_error fem_stage_materials(condense_fem *fem, int count, const condense_fem_material *given,
                                 int first_index);

// Adds an element's share to one corner.
void fem_material_lump(condense_fem *fem, int element, int vertex, double volume);

#endif
