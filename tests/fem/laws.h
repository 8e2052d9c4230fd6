// One material of each model, and its energy in the principal stretches, written from the manual.
#ifndef TESTS_FEM_LAWS_H
#define TESTS_FEM_LAWS_H

#include <condense/fem.h>
#include <math.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): `model` is declared here
#define EACH_MODEL(model) for (int model = 0; model <= CONDENSE_FEM_OGDEN; model++)

// Its shear modulus is 1.
static inline condense_fem_material law_material(int model, double poisson) {
    return (condense_fem_material){.size = sizeof(condense_fem_material),
                                   .model = model,
                                   .young = 2 * (1 + poisson),
                                   .poisson = poisson,
                                   .density = 1,
                                   .bulk = 2 * (1 + poisson) / (3 * (1 - 2 * poisson)),
                                   .c10 = model == CONDENSE_FEM_YEOH ? 0.5 : 0.4,
                                   .c01 = 0.1,
                                   .c20 = -0.01,
                                   .c30 = 0.002,
                                   .mu = {0.95, 0.01, 0, 0.04},
                                   .alpha = {1.3, 5, 0, -2}};
}

static inline double law_rubber_energy(const condense_fem_material *m, const double s[3]) {
    const double J = s[0] * s[1] * s[2];
    double first = -3, second = -3, ogden = 0;
    for (int i = 0; i < 3; i++) {
        const double stretch = s[i] / cbrt(J);
        first += stretch * stretch;
        second += 1 / (stretch * stretch);
        for (int k = 0; k < CONDENSE_FEM_OGDEN_TERMS; k++) {
            const double alpha = m->alpha[k];
            ogden += m->mu[k] != 0 ? 2 * m->mu[k] / (alpha * alpha) * (pow(stretch, alpha) - 1) : 0;
        }
    }
    const double yeoh = m->c10 * first + m->c20 * pow(first, 2) + m->c30 * pow(first, 3);
    const double shape = m->model == CONDENSE_FEM_YEOH ? yeoh : m->c10 * first + m->c01 * second;
    return (m->model == CONDENSE_FEM_OGDEN ? ogden : shape) + m->bulk / 2 * (J - 1) * (J - 1);
}

static inline double law_energy(const condense_fem_material *m, const double s[3]) {
    const double mu = m->young / (2 + 2 * m->poisson);
    const double lambda = 2 * mu * m->poisson / (1 - 2 * m->poisson), J = s[0] * s[1] * s[2];
    const double squares = mu / 2 * (s[0] * s[0] + s[1] * s[1] + s[2] * s[2] - 3);
    if (m->model >= CONDENSE_FEM_MOONEY_RIVLIN) {
        return law_rubber_energy(m, s);
    }
    if (m->model == CONDENSE_FEM_STABLE_NEO_HOOKEAN) {
        return squares - mu * (J - 1) + (lambda + mu) / 2 * (J - 1) * (J - 1);
    }
    if (m->model == CONDENSE_FEM_NEO_HOOKEAN) {
        return squares - mu * log(J) + lambda / 2 * log(J) * log(J);
    }
    double trace = 0, norm = 0;
    for (int i = 0; i < 3; i++) {
        const double strain = m->model == CONDENSE_FEM_STVK ? (s[i] * s[i] - 1) / 2 : s[i] - 1;
        trace += strain;
        norm += strain * strain;
    }
    return mu * norm + lambda / 2 * trace * trace;
}

// The force along a principal axis, over the rest area.
static inline double law_nominal_stress(const condense_fem_material *m, const double s[3],
                                        int axis) {
    const double step = 1e-6;
    double ahead[] = {s[0], s[1], s[2]}, behind[] = {s[0], s[1], s[2]};
    ahead[axis] += step;
    behind[axis] -= step;
    return (law_energy(m, ahead) - law_energy(m, behind)) / (2 * step);
}

#endif
