#include "cli/suites.h"

int main(void) { return run_obstacle_tests() + run_collision_tests() != 0; }
