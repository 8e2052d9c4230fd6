#include "fem/form.h"

#include "fem/geometry.h"
#include "fem/hourglass.h"

// In units of mu, the most of lambda that acts point by point. It is that of a Poisson ratio just
// over 0.49, up to which second-order cells lock by little, and stay the textbook ones.
static const double POINTWISE_LAMBDA = 50;
// First-order triangles and tets have nothing to project onto, and lock from about here.
static const double LOCKING_POISSON = 0.45;

int condense_fem_locks(condense_cell_kind kind, const condense_fem_material *material) {
    condense_fem_material own;
    if (!fem_read_material(material, &own) || own.plain || own.thickness > 0) {
        return false;
    }
    // A wedge cannot bend without shear in its triangles, whatever its hourglass modes do.
    return kind == CONDENSE_WEDGE6 ||
           (fem_is_linear_simplex(kind) && fem_poisson_of(&own) > LOCKING_POISSON);
}

static double excess_lambda(fem_moduli moduli) {
    return fmax(0, moduli.lambda - POINTWISE_LAMBDA * moduli.mu);
}

double fem_hourglass_ratio(const condense_fem_material *material) {
    const fem_moduli moduli = fem_in_plane(material, fem_moduli_of(material, material->model));
    return fmin(moduli.lambda / moduli.mu, POINTWISE_LAMBDA);
}

fem_form fem_form_of(const condense_fem *fem, const fem_cell *cell, fem_role role) {
    const condense_fem_material *material = &fem->materials[cell->material];
    const int model = fem_model_for(material, role);
    const bool sheet = material->thickness > 0;
    fem_form form = {.model = model,
                     .kind = cell->kind,
                     .scheme = FEM_QUADRATURE,
                     .plane_stress = sheet && role == FEM_ELASTIC,
                     .fibres = fem_has_fibres(material) && role == FEM_ELASTIC};
    if (fem_is_linear_simplex(cell->kind)) {
        form.scheme = sheet || form.fibres || fem_is_rubber(model) ? FEM_QUADRATURE : FEM_SIMPLEX;
    } else if (cell_is_first_order(cell->kind)) {
        form.scheme = material->plain ? FEM_QUADRATURE : FEM_MEAN_GRADIENT;
    } else if (model != FEM_NO_MODEL) {
        form.fine = fem_needs_fine_rule(fem, cell->kind, cell->nodes);
        form.projected =
            !material->plain && !sheet && excess_lambda(fem_moduli_of(material, model)) > 0;
    }
    return form;
}

int fem_parameter_count(const fem_constants *constants) {
    const fem_form *form = &constants->form;
    const int d = constants->dimension;
    if (form->scheme == FEM_SIMPLEX) {
        return fem_shape_size(d, form->model) + (constants->shared_moduli ? 0 : 2);
    }
    return fem_geometry_offset(form) + (form->scheme == FEM_QUADRATURE
                                            ? constants->rule->point_count * (1 + d * d)
                                            : fem_hourglass_parameter_count(constants->rule));
}

fem_vector fem_fibre_of(const condense_fem *fem, const fem_cell *cell) {
    const int d = fem->dimension;
    const fem_vector own = fem->fibres ? fem->fibres[cell->index] : (fem_vector){{0}};
    return vector_length(own) != 0 ? own : vector_load(fem->materials[cell->material].fibre, d, 0);
}

// ---- Parameters ----

static void pack_simplex(const condense_fem *fem, const fem_constants *constants,
                         const fem_cell *cell, double *parameters) {
    const int d = fem->dimension, model = constants->form.model;
    const fem_jacobian shape = fem_jacobian_at(fem, constants->rule, 0, cell->nodes);
    const bool triangular = fem_shape_is_triangular(model);
    fem_vector axes[3] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    if (triangular) { // right-handed axes in which the gradients form an upper triangular matrix
        axes[0] = vector_unit(shape.tangents[0]);
        axes[2] = vector_unit(vector_across(shape.gradients[2], axes[0]));
        axes[1] = vector_cross(axes[2], axes[0]);
    }
    for (int a = 0; a < d; a++) {
        for (int k = triangular ? a : 0; k < d; k++) {
            *parameters++ = vector_dot(shape.gradients[a], axes[k]);
        }
    }
    if (!constants->shared_moduli) {
        const fem_moduli own = fem_moduli_of(&fem->materials[cell->material], model);
        const double volume = fabs(shape.determinant) / (d == 2 ? 2 : 6);
        parameters[0] = own.mu * volume;
        parameters[1] = own.lambda * volume;
    }
}

static void pack_rubber(const condense_fem_material *material, double *constants) {
    if (material->model == CONDENSE_FEM_OGDEN) {
        for (int k = 0; k < CONDENSE_FEM_OGDEN_TERMS; k++) {
            *constants++ = material->mu[k];
            *constants++ = material->mu[k] != 0 ? material->alpha[k] : 1; // which divides
        }
        return;
    }
    const bool yeoh = material->model == CONDENSE_FEM_YEOH;
    constants[FEM_C10] = material->c10;
    constants[FEM_C01] = yeoh ? 0 : material->c01;
    constants[FEM_C20] = yeoh ? material->c20 : 0;
    constants[FEM_C30] = yeoh ? material->c30 : 0;
}

static void pack_material(const condense_fem *fem, const fem_form *form, const fem_cell *cell,
                          double *parameters) {
    const condense_fem_material *material = &fem->materials[cell->material];
    fem_moduli moduli = fem_moduli_of(material, form->model);
    if (!form->plane_stress) { // which finds the thickness by itself; damping does not
        moduli = fem_in_plane(material, moduli);
    }
    const double projected = form->projected ? excess_lambda(moduli) : 0;
    parameters[FEM_MU] = moduli.mu;
    parameters[FEM_LAMBDA] =
        (fem_is_rubber(form->model) ? material->bulk : moduli.lambda) - projected;
    parameters[FEM_PROJECTED_LAMBDA] = projected;
    if (fem_is_rubber(form->model)) {
        pack_rubber(material, parameters + FEM_MODULI);
    }
    if (form->fibres) {
        double *fibre = parameters + fem_fibre_offset(form->model);
        vector_store(vector_unit(fem_fibre_of(fem, cell)), 3, fibre);
        fibre[FEM_FIBRE_STIFFNESS] = material->fibre_stiffness;
        fibre[FEM_ACTIVE_STRESS] = material->active_stress;
        fibre[FEM_FIBRE_MATERIAL] = cell->material;
    }
}

static void pack_points(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                        double thickness, double *parameters) {
    const int d = fem->dimension;
    for (int q = 0; q < rule->point_count; q++) {
        const fem_jacobian jacobian = fem_jacobian_at(fem, rule, q, nodes);
        *parameters++ = thickness * rule->weights[q] * fabs(jacobian.determinant);
        for (int k = 0; k < d; k++, parameters += d) {
            vector_store(jacobian.gradients[k], d, parameters);
        }
    }
}

void fem_pack(const condense_fem *fem, const fem_constants *constants, const fem_cell *cell,
              double *parameters) {
    const fem_form *form = &constants->form;
    if (form->scheme == FEM_SIMPLEX) {
        pack_simplex(fem, constants, cell, parameters);
        return;
    }
    const condense_fem_material *material = &fem->materials[cell->material];
    double *geometry = parameters + fem_geometry_offset(form);
    pack_material(fem, form, cell, parameters);
    if (form->scheme == FEM_QUADRATURE) {
        pack_points(fem, constants->rule, cell->nodes, fem_thickness_of(material), geometry);
    } else {
        fem_hourglass_pack(fem, constants->rule, cell->nodes, fem_thickness_of(material),
                           fem_hourglass_ratio(material), geometry);
    }
}
