condense_test(examples SOURCES test_examples.c LINK condense::mesh)
target_compile_definitions(test_examples PRIVATE
                           EXAMPLES_DIR="$<TARGET_FILE_DIR:example_minimal>")
add_dependencies(test_examples example_minimal example_material example_cantilever example_realtime
                 example_cloth example_collision)
set_tests_properties(examples PROPERTIES LABELS threads)

set(surgery ${PROJECT_SOURCE_DIR}/examples/surgery)
condense_test(surgery SOURCES test_surgery.c ../fem/probe.c ${surgery}/operation.c ${surgery}/organ.c
              LINK condense::fem condense::mesh)
target_include_directories(test_surgery PRIVATE ${PROJECT_SOURCE_DIR}/examples)
add_test(NAME surgery_example COMMAND example_surgery)
set_tests_properties(surgery_example PROPERTIES LABELS no_sanitizer TIMEOUT 600
                     PASS_REGULAR_EXPRESSION "450 of 450 frames\ntets: 14700\nvertices split: 84")
