// Where a body has changed shape between two poses, judged by the lengths of its edges.
#ifndef MODEL_STRAIN_H
#define MODEL_STRAIN_H

#include "model/model.h"

// Sets `strain` to the mean square of the edges' strains near each vertex, and to zero where every
// axis is fixed. It needs the material graph, and as many numbers again in `spare`.
void strain_measure(const model *m, const vec4 *before, const vec4 *after, float *strain,
                    float *spare);

// A level that at most `count` of the vertices exceed, and within a tenth of the lowest such.
float strain_level(const model *m, const float *strain, int count);

#endif
