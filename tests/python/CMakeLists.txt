find_package(Python REQUIRED COMPONENTS Interpreter)
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
if(TARGET condense)
  list(APPEND environment CONDENSE_COMMAND=$<TARGET_FILE:condense>)
endif()
add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider
                             ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" LABELS no_sanitizer TIMEOUT 600)
