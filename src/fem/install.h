// Hands terms and masses to a solver.
#ifndef FEM_INSTALL_H
#define FEM_INSTALL_H

#include "fem/part.h"

// Installs an editable handle, and makes that solver the attached one.
solver_error fem_adopt_solver(condense_fem *fem, solver_handle *solver);
// Gives the attached solver, if there is one, the parts from `first` on. After an error neither it
// nor the handle has them.
solver_error fem_offer_parts(condense_fem *fem, int first);
// Takes those parts from both again.
void fem_withdraw_parts(condense_fem *fem, int first);
// Makes the solver's copy of a solid's term match its rows, with no gaps.
void fem_resend_part(condense_fem *fem, fem_part *part);
// To the attached solver, if there is one.
solver_error fem_send_masses(condense_fem *fem);

#endif
