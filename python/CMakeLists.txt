find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native native.cc)
target_link_libraries(_native PRIVATE xla_lite)
target_compile_definitions(_native PRIVATE XLA_LITE_VERSION="${PROJECT_VERSION}")
# jaxlib has its own Abseil and Protobuf, so nothing of ours is exported.
target_link_options(_native PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

install(TARGETS _native DESTINATION xla_lite)
install(TARGETS xla-lite DESTINATION ${SKBUILD_SCRIPTS_DIR})
