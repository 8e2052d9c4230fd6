#include "cli/suites.h"

int main(void) {
    return run_element_tests() + run_element_contact_tests() + run_material_tests() +
               run_vibration_tests() !=
           0;
}
