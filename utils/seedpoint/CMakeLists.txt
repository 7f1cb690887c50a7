find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SeedpointElfutils REQUIRED IMPORTED_TARGET libdw libelf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp")
add_executable(seedpoint ${sources}
  "${PROJECT_SOURCE_DIR}/runtime/roots/MapReader.cpp"
  "${PROJECT_SOURCE_DIR}/runtime/roots/StockMapReader.cpp")
target_include_directories(seedpoint PRIVATE .
  "${PROJECT_SOURCE_DIR}/runtime" "${PROJECT_SOURCE_DIR}/runtime/include")
target_compile_definitions(seedpoint PRIVATE
  SEEDPOINT_VERSION="${PROJECT_VERSION}"
  SEEDPOINT_LLVM_MAJOR="${LLVM_VERSION_MAJOR}"
  SEEDPOINT_LLVM_BINDIR="${LLVM_TOOLS_BINARY_DIR}")
# The tool waits for other programs, so more optimisation only slows its build.
target_compile_options(seedpoint PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
# These run once, and their libraries are slow to optimise.
set_source_files_properties(Commands.cpp corpus/FrontMatter.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
# These read gigabytes.
set_source_files_properties(heap/Graph.cpp heap/Dominators.cpp heap/Holders.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
# yaml-cpp's target gained a namespace in 0.8; its variable is right in both.
target_link_libraries(seedpoint PRIVATE CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json pugixml ${YAML_CPP_LIBRARIES} Threads::Threads
  PkgConfig::SeedpointElfutils)
