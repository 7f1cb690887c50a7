if(CMAKE_CROSSCOMPILING)
  # Debian's library is for this machine, but it comes with its source.
  set(INSTALL_GTEST OFF)
  set(GOOGLETEST_VERSION 1)
  add_subdirectory(/usr/src/googletest/googletest googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -O0 -w)
else()
  find_package(GTest REQUIRED)
endif()

# seedpoint_unittest(NAME SOURCES ... LIBRARIES ...) builds one GoogleTest
# program into unittests/, and lists it with ctest.
function(seedpoint_unittest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  # Test bodies gain nothing from the optimiser, and cost it a great deal.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unittests")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
