// Each runs one file's tests, and returns the number that failed.
#ifndef TESTS_CLI_SUITES_H
#define TESTS_CLI_SUITES_H

int run_body_tests(void);
int run_body_list_tests(void);
int run_box_tests(void);
int run_collision_tests(void);
int run_curve_tests(void);
int run_drawing_tests(void);
int run_element_tests(void);
int run_element_contact_tests(void);
int run_force_tests(void);
int run_input_tests(void);
int run_material_tests(void);
int run_obstacle_tests(void);
int run_physics_tests(void);
int run_picture_tests(void);
int run_results_tests(void);
int run_saved_run_tests(void);
int run_vibration_tests(void);

#endif
