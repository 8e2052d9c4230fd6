find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME manual COMMAND ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider
                             ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
    CONDENSE_BUILD=${PROJECT_BINARY_DIR})
set_tests_properties(manual PROPERTIES ENVIRONMENT "${environment}" LABELS no_sanitizer TIMEOUT 600)
