# What `cmake --install` and CPack put where.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/condense)

# The distributed factor has export sets of its own, so that other hosts need no MPI.
set(libraries solver fem collision mesh)
set(commands condense)
set(export_sets condense-shared condense-static)
set(unbuilt_header PATTERN mpi.h EXCLUDE)
if(TARGET condense::mpi)
  list(APPEND libraries mpi)
  list(APPEND commands condense-mpi)
  list(APPEND export_sets condense-mpi-shared condense-mpi-static)
  set(unbuilt_header "")
  set(set_of_mpi -mpi)
  set_property(TARGET condense_mpi_shared APPEND PROPERTY INSTALL_RPATH $ORIGIN)
endif()

# Dependencies in a private prefix are then found without LD_LIBRARY_PATH.
foreach(name IN LISTS libraries)
  set_target_properties(condense_${name}_shared PROPERTIES EXPORT_NAME ${name}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  set_target_properties(condense_${name}_static PROPERTIES EXPORT_NAME ${name}_static)
  foreach(kind shared static)
    install(TARGETS condense_${name}_${kind} EXPORT condense${set_of_${name}}-${kind}
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
endforeach()
set_property(TARGET condense_fem_shared condense_collision_shared
             APPEND PROPERTY INSTALL_RPATH $ORIGIN) # for the solver
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE PATTERN experimental.h EXCLUDE
        ${unbuilt_header})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/docs/licences.md TYPE DOC)

if(CONDENSE_BUILD_COMMAND)
  set_target_properties(${commands} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ${commands} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
  install(TARGETS ${commands})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/scenes
          DESTINATION ${CMAKE_INSTALL_DATADIR}/condense)
endif()

# ---- find_package ----

foreach(export_set IN LISTS export_sets)
  install(EXPORT ${export_set} NAMESPACE condense:: DESTINATION ${package_folder})
endforeach()
write_basic_package_version_file(condense-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/condense-config.cmake
        ${CMAKE_CURRENT_BINARY_DIR}/condense-config-version.cmake DESTINATION ${package_folder})

# ---- pkg-config ----

# Paths are relative to the file, so that the prefix may move.
function(condense_pkg_config library description requires private_flags)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

get_filename_component(cholmod_folder ${CHOLMOD_LIBRARY} DIRECTORY)
get_filename_component(openblas_folder ${OPENBLAS_LIBRARY} DIRECTORY)
condense_pkg_config(condense "${PROJECT_DESCRIPTION}" ""
                    "-L${cholmod_folder} -lcholmod -L${openblas_folder} -lopenblas -pthread -ldl -lm")
condense_pkg_config(condense_fem "Solids, springs and obstacles for Condense" condense "-lm")
condense_pkg_config(condense_collision "Collision detection for Condense" condense "-lm")
condense_pkg_config(condense_mesh "Mesh files and grids for Condense" "" "-lexpat -lz -lm")
if(TARGET condense::mpi) # hosts get MPI's own flags from mpicc
  get_filename_component(mumps_folder ${MUMPS_SINGLE_LIBRARY} DIRECTORY)
  condense_pkg_config(condense_mpi "A factor on MPI ranks for Condense" condense
                      "-L${mumps_folder} -lsmumps -ldmumps -lm")
endif()

# ---- CPack ----

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_PACKAGE_VENDOR "The Condense project")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_PACKAGE_FILE_NAME condense-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION
      "The solver, its ready-made terms, mesh readers, the condense command and sample scenes.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "libsuitesparse-dev, libopenblas-dev, libexpat1-dev, zlib1g-dev")
  include(CPack)
endif()
