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

// Lame's constants at small strain, or for FEM_DAMPING the viscosities.
fem_moduli fem_moduli_of(const condense_fem_material *material, int model);
// Those that the plane feels, which in plane stress are lower.
fem_moduli fem_in_plane(const condense_fem_material *material, fem_moduli moduli);
double fem_poisson_of(const condense_fem_material *material);

static inline double fem_thickness_of(const condense_fem_material *material) {
    return material->thickness > 0 ? material->thickness : 1;
}

// For each unit of a cell's volume, or in two dimensions of its area.
static inline double fem_mass_of(const condense_fem_material *material) {
    return material->density * fem_thickness_of(material);
}

static inline bool fem_has_fibres(const condense_fem_material *material) {
    return material->fibre_stiffness > 0 || material->active_stress > 0;
}

// An element is in one term for its elasticity, and in one for its damping if it has any.
typedef enum { FEM_ELASTIC, FEM_VISCOUS, FEM_ROLE_COUNT } fem_role;

static inline fem_role fem_role_of(int model) {
    return model == FEM_DAMPING ? FEM_VISCOUS : FEM_ELASTIC;
}

static inline int fem_model_for(const condense_fem_material *material, fem_role role) {
    if (role == FEM_ELASTIC) {
        return (int)material->model;
    }
    return material->damping > 0 ? FEM_DAMPING : FEM_NO_MODEL;
}

// Copies a host's material, and returns whether it is valid.
bool fem_read_material(const condense_fem_material *given, condense_fem_material *own);
// Checks a host's materials and copies them behind the handle's, where they do not count yet.
// Messages number them from `first_index`.
solver_error fem_stage_materials(condense_fem *fem, int count, const condense_fem_material *given,
                                 int first_index);
// Refuses an index from `count` on.
solver_error fem_check_material_index(condense_fem *fem, int index, int count);

// Adds the mass of this much of an element to one of its nodes.
void fem_material_lump(condense_fem *fem, int element, int vertex, double volume);

#endif
