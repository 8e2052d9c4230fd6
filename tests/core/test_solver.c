#include "core/check.h"
#include "core/suites.h"

// An argument picks tests by name, with * as a wildcard.
int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return run_contact_tests() + run_followed_contact_tests() + run_adaptive_tests() +
               run_budget_tests() + run_callback_tests() + run_error_tests() + run_edit_tests() +
               run_hessian_tests() + run_island_tests() + run_turning_tests() + run_far_tests() +
               run_impact_tests() + run_light_part_tests() + run_handle_tests() +
               run_hard_start_tests() + run_hot_spot_tests() + run_memory_tests() +
               run_mode_tests() + run_newmark_tests() + run_pin_tests() + run_property_tests() +
               run_scale_tests() + run_statics_tests() + run_stopping_tests() +
               run_update_tests() !=
           0;
}
