// A frame as the bytes of its VTU file. All frames of a run have the same layout, so the text and
// the elements are made once, and each step only fills in the fields.
#ifndef CLI_RESULTS_FRAME_H
#define CLI_RESULTS_FRAME_H

#include "cli/results/folder.h"
#include "cli/results/vtu.h"
#include "scene/simulation.h"

typedef enum {
    FRAME_POINTS,
    FRAME_DISPLACEMENT,
    FRAME_VELOCITY,
    FRAME_PREVIOUS_POINTS, // these two only where the integrator needs them to resume
    FRAME_PREVIOUS_VELOCITY,
    FRAME_TEXTURE, // only if a sheet has any
    FRAME_STRESS,
    FRAME_VON_MISES,
    FRAME_VOLUME_RATIO,
    FRAME_GROUP, // only if a mesh has groups
    FRAME_BODY,  // only if the scene has "bodies"
    FRAME_CORNER_TEXTURE,
    FRAME_CONNECTIVITY,
    FRAME_OFFSETS,
    FRAME_TYPES,
    FRAME_ARRAY_COUNT
} frame_array;

enum { FRAMES_IN_FLIGHT = 3, FRAME_TENSOR = 6 };

typedef struct {
    const condense_mesh *mesh;
    char *bytes;
    size_t size;
    vtu_array layout[FRAME_ARRAY_COUNT];
    bool lacks_stress;               // as loaded: 0.1.0 wrote none
    void *arrays[FRAME_ARRAY_COUNT]; // in `bytes`, or NULL. Vectors are double[3], measures float
    double *measures;                // scratch
    double elastic_energy;           // of the latest that was saved
    int saved_count, saved_steps[FRAMES_IN_FLIGHT]; // the latest, which may still be in the cache
} frame;

// After a failure, for want of memory, the caller still frees it.
bool frame_create(frame *self, const scene_description *scene);
void frame_free(frame *self);

// `step` is the simulation's, or 0 after its first step, for the state that it started from.
bool frame_save(frame *self, folder *home, const scene_simulation *simulation, int step);
void frame_restore(const frame *self, scene_simulation *simulation);
int frame_count_inverted(const frame *self);

enum { FRAME_NAME_SIZE = 32 };
const char *frame_name(int step, char name[FRAME_NAME_SIZE]);
// False if the file is absent or not a whole frame of this layout.
bool frame_load(frame *self, const folder *from, int step);
// Measures what a loaded frame lacks.
void frame_complete(frame *self, const scene_simulation *simulation);

#endif
