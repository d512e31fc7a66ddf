# What the library links to. The installed package includes this file as well.
find_package(absl REQUIRED GLOBAL)
find_package(LibLZMA REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
# Protobuf 22 and later need their own config file, which knows their Abseil.
find_package(Protobuf CONFIG QUIET GLOBAL)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED GLOBAL)
endif()
if(NOT TARGET xla_lite::libcsv)
  find_library(XLA_LITE_CSV_LIBRARY csv REQUIRED)
  find_path(XLA_LITE_CSV_INCLUDE_DIR csv.h REQUIRED)
  add_library(xla_lite::libcsv UNKNOWN IMPORTED GLOBAL)
  set_target_properties(xla_lite::libcsv PROPERTIES
    IMPORTED_LOCATION ${XLA_LITE_CSV_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${XLA_LITE_CSV_INCLUDE_DIR})
endif()

set(xla_lite_public_libraries
  absl::btree absl::flat_hash_map absl::flat_hash_set absl::hash absl::int128
  absl::status absl::statusor absl::str_format absl::strings)
set(xla_lite_private_libraries
  LibLZMA::LibLZMA protobuf::libprotobuf-lite Threads::Threads
  xla_lite::libcsv ZLIB::ZLIB)
