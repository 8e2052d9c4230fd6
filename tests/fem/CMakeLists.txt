condense_test(fem_terms SOURCES terms.c probe.c LINK condense::fem)
foreach(set baseline avx2)
  add_test(NAME fem_terms_${set} COMMAND test_fem_terms)
  set_tests_properties(fem_terms_${set} PROPERTIES ENVIRONMENT CONDENSE_ISA=${set})
endforeach()
condense_test(fem_input SOURCES input.c probe.c LINK condense::fem)
foreach(name physics contact drops)
  condense_test(fem_${name} SOURCES ${name}.c body.c probe.c
                LINK condense::fem condense::solver condense::mesh)
endforeach()
foreach(name edits memory)
  condense_test(fem_${name} SOURCES ${name}.c twin.c twin_edits.c body.c probe.c
                LINK condense::fem condense::mesh)
endforeach()
