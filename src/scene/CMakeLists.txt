condense_require_package(JANSSON jansson libjansson-dev)
condense_require_package(COMMAND_ZLIB zlib zlib1g-dev)

add_library(condense_scene STATIC bodies.c body.c coincidence.c field.c fingerprint.c first_format.c
            pins.c rounding.c scene.c selection.c simulation.c surroundings.c forces/cells.c
            forces/forces.c forces/region.c forces/sides.c forces/spread.c)
condense_configure(condense_scene)
target_link_libraries(condense_scene PUBLIC condense::fem condense::mesh condense::solver
                      PRIVATE PkgConfig::JANSSON PkgConfig::COMMAND_ZLIB m)
