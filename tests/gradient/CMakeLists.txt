condense_test(gradient_differences SOURCES differences.c experiment.c ../fem/block.c ../fem/probe.c
              LINK condense::fem)
condense_test(gradient_hosts SOURCES hosts.c LINK core_fixtures)
condense_test(gradient_refusals SOURCES refusals.c LINK core_fixtures)
condense_test(gradient_sheets SOURCES sheets.c LINK shell_fixtures)
set_tests_properties(gradient_hosts PROPERTIES LABELS threads)
