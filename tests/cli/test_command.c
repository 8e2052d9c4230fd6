#include "cli/harness.h"
#include "cli/suites.h"

// An argument picks tests by name, with * as a wildcard.
int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return run_body_tests() + run_body_list_tests() + run_box_tests() + run_curve_tests() +
               run_drawing_tests() + run_force_tests() + run_input_tests() + run_physics_tests() +
               run_picture_tests() + run_results_tests() + run_saved_run_tests() !=
           0;
}
