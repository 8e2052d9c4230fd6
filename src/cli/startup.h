// How the command's libraries load. OpenBLAS would start a thread for each processor, and each
// takes 128 MB and spins for a tenth of a second whatever --threads says. So they load on one
// processor, and OpenBLAS starts threads only when the solver asks for them.
#ifndef CLI_STARTUP_H
#define CLI_STARTUP_H

// Gives the process its other processors back. Call it first.
void startup_finish(void);

#endif
