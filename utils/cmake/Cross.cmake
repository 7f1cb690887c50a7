# Builds the runtime for the triple in SEEDPOINT_CROSS, with that triple's gcc,
# into lib/TRIPLE, where `seedpoint cc --target=TRIPLE` looks for it. With
# SEEDPOINT_TESTS, ctest runs its unit tests under qemu-user.
if(NOT SEEDPOINT_CROSS MATCHES "^(aarch64|x86_64)-linux-gnu$")
  message(FATAL_ERROR "SEEDPOINT_CROSS is '${SEEDPOINT_CROSS}'; "
    "use aarch64-linux-gnu or x86_64-linux-gnu")
endif()
set(processor ${CMAKE_MATCH_1})
find_program(SEEDPOINT_${processor}_CC ${SEEDPOINT_CROSS}-gcc REQUIRED)
find_program(SEEDPOINT_${processor}_CXX ${SEEDPOINT_CROSS}-g++ REQUIRED)

set(folder "${PROJECT_BINARY_DIR}/cross/${SEEDPOINT_CROSS}")
set(destination "${PROJECT_BINARY_DIR}/lib/${SEEDPOINT_CROSS}")
set(libraries libseedpoint.so libseedpoint.a libseedpoint-schedule.a)
list(TRANSFORM libraries PREPEND "${folder}/lib/")

include(ExternalProject)
ExternalProject_Add(seedpoint_cross
  SOURCE_DIR "${PROJECT_SOURCE_DIR}"
  BINARY_DIR "${folder}"
  PREFIX "${PROJECT_BINARY_DIR}/cross"
  LIST_SEPARATOR ,
  CMAKE_ARGS
    -DCMAKE_SYSTEM_NAME=Linux
    -DCMAKE_SYSTEM_PROCESSOR=${processor}
    "-DCMAKE_C_COMPILER=${SEEDPOINT_${processor}_CC}"
    "-DCMAKE_CXX_COMPILER=${SEEDPOINT_${processor}_CXX}"
    "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
    -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-${processor},-L,/usr/${SEEDPOINT_CROSS}
    -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
    -DSEEDPOINT_RUNTIME_ONLY=ON
    -DSEEDPOINT_TESTS=${SEEDPOINT_TESTS}
    -DSEEDPOINT_ASSERTIONS=${SEEDPOINT_ASSERTIONS}
    -DSEEDPOINT_WERROR=${SEEDPOINT_WERROR}
  BUILD_ALWAYS ON
  INSTALL_COMMAND "${CMAKE_COMMAND}" -E make_directory "${destination}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${libraries} "${destination}")
install(DIRECTORY "${destination}" DESTINATION lib COMPONENT cross)

if(SEEDPOINT_TESTS)
  add_test(NAME ${SEEDPOINT_CROSS}
    COMMAND "${CMAKE_CTEST_COMMAND}" --test-dir "${folder}" --output-on-failure)
  # The fork server's tests exec a second program, which would leave the emulator.
  # The policies' statistics and long runs of the model are the same on any processor.
  # qemu's own way to sign return addresses is five times as fast as Arm's.
  set_tests_properties(${SEEDPOINT_CROSS} PROPERTIES
    ENVIRONMENT "GTEST_FILTER=-ForkServer.*:Guided.Sampled*;MODEL_OPERATIONS=20000;QEMU_CPU=max,pauth-impdef=on")
endif()
