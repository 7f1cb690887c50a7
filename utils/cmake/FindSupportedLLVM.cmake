# Finds the LLVM that LLVM_VERSION names, or the newest supported one.
set(seedpoint_llvm_versions 22 19)
if(LLVM_VERSION)
  string(REGEX MATCH "^[0-9]+" seedpoint_llvm_wanted "${LLVM_VERSION}")
  if(NOT seedpoint_llvm_wanted IN_LIST seedpoint_llvm_versions)
    message(FATAL_ERROR "LLVM_VERSION is ${LLVM_VERSION}; Seedpoint supports 22 and 19")
  endif()
  set(seedpoint_llvm_versions ${seedpoint_llvm_wanted})
endif()

foreach(major IN LISTS seedpoint_llvm_versions)
  # LLVM's version file matches on major.minor, and releases are all x.1.
  find_package(LLVM ${major}.1 CONFIG QUIET HINTS "/usr/lib/llvm-${major}")
  if(LLVM_FOUND)
    break()
  endif()
endforeach()
if(NOT LLVM_FOUND)
  list(JOIN seedpoint_llvm_versions " or " seedpoint_llvm_versions)
  message(FATAL_ERROR "LLVM ${seedpoint_llvm_versions} was not found. "
    "Run utils/build, which installs it, or set LLVM_DIR.")
endif()
message(STATUS "Seedpoint uses LLVM ${LLVM_PACKAGE_VERSION}")
