condense_require_package(GD gdlib libgd-dev)
condense_require_package(COMMAND_PNG libpng libpng-dev)

condense_program(condense
  SOURCES main.c aside.c command.c compare.c compare_report.c info.c run.c startup.c text.c
          picture/camera.c picture/encode.c picture/legend.c picture/picture.c picture/raster.c
          picture/shapes.c picture/stage.c results/folder.c results/frame.c results/history.c
          results/index.c results/journal.c results/modes.c results/results.c results/shown.c
          results/views.c results/vtu.c
  LINK condense_plot condense_scene PkgConfig::GD PkgConfig::JANSSON PkgConfig::COMMAND_PNG
       PkgConfig::COMMAND_ZLIB Threads::Threads)
