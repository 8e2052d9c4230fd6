// The callbacks of first-order triangles and tets, with the model inlined: one for each model that
// has no constants but its moduli, and each dimension.
#include "fem/materials.h"

// The batch comes by value, so that stores to its arrays cannot change its pointers.
KERNEL void evaluate(int d, int model, bool stiffness, const fem_constants *constants,
                     solver_batch batch) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        fem_element e;
        fem_response r;
        element_load(&e, d, model, constants, &batch, lane);
        lanes start[3][3];
        if (model == FEM_DAMPING) {
            element_deform(&e, batch.start, lane, start);
        }
        material_respond(model, &e, start, batch.time_step, stiffness, &r);
        packed_store(batch.energy, 0, lane, r.energy);
        element_store_gradient(&e, &r, batch.gradient, lane);
        if (stiffness) {
            element_store_hessian(d, &r, batch.hessian, lane);
        }
    }
}

KERNEL void measure(int d, int model, const fem_constants *constants, solver_batch batch) {
    for (int lane = 0; lane < SOLVER_LANES; lane += LANE_COUNT) {
        fem_element e;
        fem_response r;
        element_load(&e, d, model, constants, &batch, lane);
        material_respond(model, &e, e.F, 0, false, &r);
        packed_store(batch.energy, 0, lane, r.energy);
        material_store_readings(d, model, e.F, r.P, r.normal_stress, 1 / e.volume,
                                batch.gradient + lane);
        packed_store(batch.gradient, FEM_READING_VOLUME, lane, e.volume);
    }
}

#define EVALUATE(model, d)                                                                         \
    static int evaluate_##model##_##d(void *user, const solver_batch *batch) {                     \
        if (batch->hessian) {                                                                      \
            evaluate(d, model, true, user, *batch);                                                \
        } else {                                                                                   \
            evaluate(d, model, false, user, *batch);                                               \
        }                                                                                          \
        return 0;                                                                                  \
    }
#define MEASURE(model, d)                                                                          \
    static int measure_##model##_##d(void *user, const solver_batch *batch) {                      \
        measure(d, model, user, *batch);                                                           \
        return 0;                                                                                  \
    }
#define DEFINE(model) EVALUATE(model, 2) EVALUATE(model, 3) MEASURE(model, 2) MEASURE(model, 3)
#define EVALUATE_ROW(model) [model] = {evaluate_##model##_2, evaluate_##model##_3},
#define MEASURE_ROW(model) [model] = {measure_##model##_2, measure_##model##_3},
#define EACH_ELASTIC_MODEL(apply)                                                                  \
    apply(CONDENSE_FEM_STABLE_NEO_HOOKEAN) apply(CONDENSE_FEM_NEO_HOOKEAN)                         \
        apply(CONDENSE_FEM_COROTATED) apply(CONDENSE_FEM_STVK) apply(CONDENSE_FEM_LINEAR)

EACH_ELASTIC_MODEL(DEFINE)
EVALUATE(FEM_DAMPING, 2)
EVALUATE(FEM_DAMPING, 3)

const fem_simplex_kernels ISA_NAME(fem_simplex_table) = {
    .evaluate = {EACH_ELASTIC_MODEL(EVALUATE_ROW) EVALUATE_ROW(FEM_DAMPING)},
    .measure = {EACH_ELASTIC_MODEL(MEASURE_ROW)}};
