// The hourglass modes of a first-order hexahedron, quadrilateral or wedge: the moves of its corners
// that are not affine.
//
// Their stiffness is that of the linear element with incompatible modes (Taylor, Beresford and
// Wilson, 1976). The cell may add any quadratic displacement that it lacks, and takes the one of
// least energy, so it bends without the false shear that locks the plain element.
#ifndef FEM_HOURGLASS_H
#define FEM_HOURGLASS_H

#include "fem/handle.h"

int fem_hourglass_parameter_count(const fem_rule *rule);
// Writes the geometry of FEM_MEAN_GRADIENT, as kernels.h lays it out. `ratio` is lambda over mu.
void fem_hourglass_pack(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                        double thickness, double ratio, double *parameters);
// The stress over mu that these amplitudes give at each of the rule's points, in the rest axes.
void fem_hourglass_stress(const condense_fem *fem, const fem_rule *rule, const int *nodes,
                          double ratio, const double *amplitudes, double stresses[][3][3]);

#endif
