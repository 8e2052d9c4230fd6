#include "mesh/suites.h"

int main(void) {
    if (!enter_folder(SCRATCH_DIR)) {
        return 1;
    }
    return test_numbers() + test_precision() + test_formats() + test_abaqus() + test_cells() +
               test_recognition() + test_refusals() + test_geometry() + test_kinds() +
               test_orders() + test_surfaces() + test_memory() >
           0;
}
