# For CMake projects, packages and the Python wheel. Tests are built by Bazel.
cmake_minimum_required(VERSION 3.24)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(xla_lite VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Buffer assignment and liveness analysis for XLA HLO")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/generated.cmake)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS xla_lite/*.cc)
add_library(xla_lite STATIC ${library_sources} ${generated_sources})
add_library(xla_lite::xla_lite ALIAS xla_lite)
target_compile_features(xla_lite PUBLIC cxx_std_20)
target_include_directories(xla_lite
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  PRIVATE ${generated_dir})
target_link_libraries(xla_lite
  PUBLIC ${xla_lite_public_libraries}
  PRIVATE ${xla_lite_private_libraries}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

file(GLOB command_sources CONFIGURE_DEPENDS tools/*.cc)
add_executable(xla-lite ${command_sources})
target_link_libraries(xla-lite PRIVATE xla_lite CLI11::CLI11)

if(SKBUILD)
  add_subdirectory(python)
elseif(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
else()
  set_target_properties(xla-lite PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
