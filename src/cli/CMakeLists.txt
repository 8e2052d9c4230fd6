add_library(condense_command OBJECT
            main.c aside.c command.c compare.c compare_report.c info.c run.c startup.c text.c
            results/folder.c results/frame.c results/history.c
            results/index.c results/journal.c results/modes.c results/results.c
            results/views.c results/vtu.c)
condense_configure(condense_command)
target_link_libraries(condense_command PUBLIC condense_picture condense_plot condense_scene
                      PkgConfig::JANSSON PkgConfig::COMMAND_ZLIB Threads::Threads)

condense_program(condense SOURCES alone.c LINK condense_command)
if(TARGET condense::mpi)
  condense_program(condense-mpi SOURCES ranks.c LINK condense_command condense::mpi)
endif()
