// The contacts of one body with one obstacle, as an augmented Lagrangian. A vertex at some height
// above its tangent plane, which has slid by u since the solve began, feels
//     normal force   = max(0, pressure + stiffness (skin - height))
//     friction force = traction - stiffness u, cut down to the limit.
// A round sets the multipliers, pressure and traction, to these forces, and the limit to the
// friction coefficient times the normal force. Rounds drive the height of a loaded vertex to the
// skin, however soft the springs are.
#ifndef FEM_CONTACT_H
#define FEM_CONTACT_H

#include "fem/obstacle.h"

// The vertices' positions: x + dx, where dx may be NULL.
typedef struct {
    const double *x, *dx;
} fem_pose;

// How far the contacts are from the laws of Signorini and Coulomb. Forces are summed over contacts.
typedef struct {
    double load;        // normal force
    double compression; // normal force over stiffness, as a mean weighted by force
    double penetration; // of the deepest vertex
    double hover;       // the gap of the highest vertex that bears a load
    double limit_error; // friction that would change with limits made from the present load
    double slack;       // friction that differs from its multiplier, as when sticking vertices move
    double pending;     // force that a round would change
    double motion;      // normal force that dx changes
    bool moved;         // since the latest round
} fem_survey;

// Starts a solve from x, while the obstacle still has the last one's start. Keeps the loaded
// contacts that are where the last solve left them.
void fem_contacts_restart(fem_site *site, const double *x);
// Lists the vertices that come within `reach` on their way to the pose. Returns whether any is new.
bool fem_contacts_extend(fem_site *site, fem_pose pose, double reach);
fem_survey fem_contacts_survey(const fem_site *site, fem_pose pose);
// The limits go the share `relaxation` of the way to their new values.
void fem_contacts_run_round(fem_site *site, fem_pose pose, double relaxation);
// Notes that the solve may end at x. It goes on, unaffected, if another term changes.
void fem_contacts_note_end(fem_site *site, const double *x);
// Ends a solve at x + correction, which is outside the obstacle.
void fem_contacts_push_out(fem_site *site, const double *x, double *correction);
// Hands the contacts to the solver as the term's elements.
void fem_contacts_publish(const fem_obstacle *obstacle, solver_update *update);

#endif
