# seedpoint_instrument(TARGET [STATIC_RUNTIME])
#
# Builds the target's C and C++ with `seedpoint cc` and `seedpoint c++`, in
# place of the project's compiler, and links the runtime. The rest of the
# project keeps its compiler, which may be gcc or any clang.
function(seedpoint_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 arg STATIC_RUNTIME "" "")
  if(arg_UNPARSED_ARGUMENTS OR NOT TARGET "${target}")
    message(FATAL_ERROR "usage: seedpoint_instrument(TARGET [STATIC_RUNTIME]), "
      "after the command that adds TARGET")
  endif()
  get_property(tool GLOBAL PROPERTY SEEDPOINT_TOOL)
  if(NOT tool)
    message(FATAL_ERROR "seedpoint_instrument needs Seedpoint's compiler, "
      "which SEEDPOINT_RUNTIME_ONLY leaves out")
  endif()

  set(launch /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launch.sh" "${tool}")
  set_target_properties(${target} PROPERTIES
    C_COMPILER_LAUNCHER "${launch};cc" CXX_COMPILER_LAUNCHER "${launch};c++"
    C_LINKER_LAUNCHER "${launch};cc" CXX_LINKER_LAUNCHER "${launch};c++"
    CXX_SCAN_FOR_MODULES OFF DISABLE_PRECOMPILE_HEADERS ON)

  # Properties, since target_link_libraries would force one of its two
  # signatures on the caller.
  set(runtime Seedpoint::Runtime)
  if(arg_STATIC_RUNTIME)
    set(runtime Seedpoint::RuntimeStatic)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${runtime})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${runtime})

  # It exists only where this build also makes the compiler.
  if(TARGET seedpoint_compiler)
    add_dependencies(${target} seedpoint_compiler)
  endif()

  # A new compiler makes the objects stale.
  get_property(passes GLOBAL PROPERTY SEEDPOINT_PASSES)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "^\\$<|NOTFOUND$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${folder}")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target}
      APPEND PROPERTY OBJECT_DEPENDS "${passes}")
  endforeach()
endfunction()
