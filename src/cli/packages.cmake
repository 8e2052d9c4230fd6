# Finds one of the dependencies of the command or the Python package as the target PkgConfig::PREFIX.
function(condense_require_package prefix module debian_package)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${prefix}_FOUND AND NOT CONDENSE_BUILD_COMMAND)
    message(FATAL_ERROR "The Python package needs ${module} (Debian: ${debian_package}).")
  elseif(NOT ${prefix}_FOUND)
    message(FATAL_ERROR "The condense command needs ${module} (Debian: ${debian_package}). "
            "To build the libraries alone, pass -DCONDENSE_BUILD_COMMAND=OFF.")
  endif()
endfunction()
