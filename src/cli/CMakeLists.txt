condense_program(condense
  SOURCES main.c aside.c command.c compare.c compare_report.c info.c run.c startup.c text.c
          results/folder.c results/frame.c results/history.c
          results/index.c results/journal.c results/modes.c results/results.c
          results/views.c results/vtu.c
  LINK condense_picture condense_plot condense_scene PkgConfig::JANSSON PkgConfig::COMMAND_ZLIB
       Threads::Threads)
