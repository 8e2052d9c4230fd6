// Each runs one file's tests, and returns the number that failed.
#ifndef TESTS_CORE_SUITES_H
#define TESTS_CORE_SUITES_H

int run_adaptive_tests(void);
int run_budget_tests(void);
int run_callback_tests(void);
int run_contact_tests(void);
int run_followed_contact_tests(void);
int run_edit_tests(void);
int run_hessian_tests(void);
int run_island_tests(void);
int run_turning_tests(void);
int run_error_tests(void);
int run_far_tests(void);
int run_impact_tests(void);
int run_light_part_tests(void);
int run_handle_tests(void);
int run_hard_start_tests(void);
int run_hot_spot_tests(void);
int run_memory_tests(void);
int run_mode_tests(void);
int run_newmark_tests(void);
int run_pin_tests(void);
int run_property_tests(void);
int run_scale_tests(void);
int run_statics_tests(void);
int run_stopping_tests(void);
int run_update_tests(void);

#endif
