foreach(name differences)
  condense_test(gradient_${name} SOURCES ${name}.c experiment.c ../fem/block.c ../fem/probe.c
                LINK condense::fem)
endforeach()
