condense_require_package(GD gdlib libgd-dev)
condense_require_package(COMMAND_PNG libpng libpng-dev)

add_library(condense_picture STATIC camera.c encode.c legend.c picture.c raster.c shapes.c shown.c
            stage.c still.c surface.c)
condense_configure(condense_picture)
target_link_libraries(condense_picture PUBLIC condense_scene PkgConfig::GD
                      PRIVATE PkgConfig::COMMAND_PNG PkgConfig::COMMAND_ZLIB m)
