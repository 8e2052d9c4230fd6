condense_test(sweep SOURCES exact.c sample.c test_sweep.c LINK core_fixtures condense::solver)
set_tests_properties(sweep PROPERTIES LABELS no_sanitizer)
