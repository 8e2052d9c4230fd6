condense_require_package(JANSSON jansson libjansson-dev)
condense_require_package(COMMAND_ZLIB zlib zlib1g-dev)

add_library(condense_scene STATIC attach.c body.c cell.c coincidence.c contact.c curve.c field.c
            files.c fingerprint.c first_format.c loads.c materials.c message.c motion.c notices.c
            obstacles.c parts.c picture.c pins.c points.c pressures.c readings.c rounding.c scene.c
            selection.c sheet_mesh.c shell.c shell_keys.c simulation.c spelling.c velocities.c
            weight.c forces/cells.c forces/forces.c forces/integrals.c forces/region.c
            forces/sides.c forces/spread.c)
condense_configure(condense_scene)
target_link_libraries(condense_scene PUBLIC condense::collision condense::fem condense::mesh
                      condense::solver PRIVATE PkgConfig::JANSSON PkgConfig::COMMAND_ZLIB m)
