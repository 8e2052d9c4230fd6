#include "cli/suites.h"

int main(void) {
    return run_body_tests() + run_body_list_tests() + run_box_tests() + run_curve_tests() +
               run_force_tests() + run_input_tests() + run_physics_tests() + run_picture_tests() +
               run_results_tests() + run_saved_run_tests() !=
           0;
}
