// A scene's surfaces and obstacles in the collision library. `collision` is NULL where there is
// nothing to collide, and each call then does nothing.
#ifndef SCENE_CONTACT_H
#define SCENE_CONTACT_H

#include "scene/scene.h"

// After an error too, the caller destroys `collision`.
solver_error contact_install(const scene_description *scene, solver_handle *solver,
                             condense_collision **collision, scene_message *message);

// Sends the obstacles to where they are at `progress`: during the next solve or, with `jump`, now.
solver_error contact_move_obstacles(const scene_description *scene, condense_collision *collision,
                                    double progress, bool jump, scene_message *message);

// Of each obstacle, in the latest solve.
solver_error contact_get_forces(const scene_description *scene, condense_collision *collision,
                                double (*forces)[3], scene_message *message);

// Names the places that were crossed when the latest solve started, if there were any.
void contact_describe_crossings(const scene_description *scene, condense_collision *collision,
                                scene_message *notice);

#endif
