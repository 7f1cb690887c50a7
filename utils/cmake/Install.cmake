# Install rules and the Debian package. The prefix has the build folder's shape,
# and its parts find one another by relative paths, so lib/ is not configurable.
include(CMakePackageConfigHelpers)
set(templates "${CMAKE_CURRENT_LIST_DIR}/package")
set(generated "${PROJECT_BINARY_DIR}/package")
set(major ${LLVM_VERSION_MAJOR})

function(seedpoint_install_pc pc_name pc_description pc_requires pc_cflags pc_libs)
  configure_file("${templates}/seedpoint.pc.in" "${generated}/${pc_name}.pc" @ONLY)
  install(FILES "${generated}/${pc_name}.pc" DESTINATION lib/pkgconfig)
endfunction()

set(targets seedpoint_shared seedpoint_static seedpoint_schedule)
install(DIRECTORY runtime/include/seedpoint DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/seedpoint RENAME copyright)
install(DIRECTORY docs/ DESTINATION share/doc/seedpoint)
seedpoint_install_pc(seedpoint-runtime "Seedpoint's collector, for native code"
  "" "" -lseedpoint)
seedpoint_install_pc(seedpoint-schedule "Seeded collection schedules for any collector"
  "" "" -lseedpoint-schedule)

if(NOT SEEDPOINT_RUNTIME_ONLY)
  list(APPEND targets seedpoint SeedpointPlugin SeedpointClang SeedpointLLVM
    SeedpointCompile SeedpointJIT lox lox-runtime)
  install(DIRECTORY llvm-pass/include/seedpoint DESTINATION include)

  list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE llvm_cflags)
  list(JOIN llvm_cflags " " llvm_cflags)
  seedpoint_install_pc(seedpoint "Seedpoint's plugins and collector, for clang ${major}"
    seedpoint-runtime
    "-fpass-plugin=\${libdir}/SeedpointPlugin-${major}.so -fplugin=\${libdir}/SeedpointClang-${major}.so"
    "")
  seedpoint_install_pc(seedpoint-llvm "Seedpoint's passes, for a front end" ""
    "${llvm_cflags}"
    "-lSeedpointCompile-${major} -lSeedpointLLVM-${major} -L${LLVM_LIBRARY_DIR} -lLLVM")
  seedpoint_install_pc(seedpoint-jit "Seedpoint's passes and collector, for a JIT"
    "seedpoint-llvm seedpoint-runtime" "" -lSeedpointJIT-${major})
endif()
install(TARGETS ${targets}
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)

configure_file("${templates}/SeedpointConfig.cmake.in"
  "${generated}/SeedpointConfig.cmake" @ONLY)
write_basic_package_version_file("${generated}/SeedpointConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion)
install(FILES "${generated}/SeedpointConfig.cmake"
  "${generated}/SeedpointConfigVersion.cmake"
  "${templates}/SeedpointInstrument.cmake" "${templates}/launch.sh"
  DESTINATION lib/cmake/Seedpoint)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME seedpoint)
set(CPACK_PACKAGE_CONTACT "The Seedpoint project")
string(CONCAT CPACK_PACKAGE_DESCRIPTION
  "An LLVM plugin, a runtime and a tool. Seeded extra collections make rooting\n"
  "bugs fail at once, replay, and shrink to one collection on one line.")
set(CPACK_STRIP_FILES ON)
# A package is for one architecture, so it leaves out the cross-built runtime.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Seedpoint;Unspecified;/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# System libraries come from the binaries. LLVM is listed: the tool runs its
# programs, and the scan takes a library on a run path to be private.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(NOT SEEDPOINT_RUNTIME_ONLY)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${major}, lld-${major}, llvm-${major}, libllvm${major}")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm-${major}-dev")
endif()
include(CPack)
