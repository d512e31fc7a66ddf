# Sets generated_sources, which lie under generated_dir.
set(generated_dir ${PROJECT_BINARY_DIR}/generated)

file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} proto/*.proto)
list(TRANSFORM schemas REPLACE "(.*)\\.proto" "${generated_dir}/\\1.pb.cc"
     OUTPUT_VARIABLE generated_sources)
add_custom_command(
  OUTPUT ${generated_sources}
  COMMAND protobuf::protoc --cpp_out=${generated_dir} ${schemas}
  DEPENDS ${schemas}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

# The HTML report's files as C++ strings, as in xla_lite/report/BUILD.
file(GLOB page_files CONFIGURE_DEPENDS xla_lite/report/render/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(page_assets "")
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND page_assets "{\"${name}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${generated_dir}/xla_lite/report/render/page_assets.inc
     CONTENT "@page_assets@" @ONLY)
