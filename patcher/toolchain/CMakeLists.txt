# The layer links this one, so it takes only the core of SPIRV-Tools.
add_library(shadermend_toolchain STATIC repeated_names.cpp spirv_tools.cpp)
target_include_directories(shadermend_toolchain PUBLIC ${PROJECT_SOURCE_DIR}/patcher)
target_compile_options(shadermend_toolchain PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(shadermend_toolchain
  PUBLIC shadermend_spirv
  PRIVATE $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)
shadermend_target(shadermend_toolchain)

if(SHADERMEND_BUILD_PROGRAM OR SHADERMEND_BUILD_TESTS)
  find_package(SPIRV-Tools-opt REQUIRED)
  find_package(glslang REQUIRED)
  find_package(SPIRV-Tools-link REQUIRED)
  find_package(spirv_cross_core REQUIRED)
  find_package(spirv_cross_glsl REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS glsl*.cpp decompile*.cpp)
  add_library(shadermend_compiler STATIC ${sources})
  target_link_libraries(shadermend_compiler
    PUBLIC shadermend_toolchain
    PRIVATE glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
            SPIRV-Tools-link SPIRV-Tools-opt spirv-cross-glsl)
  # glslang is built without the type information that this check of UBSan needs.
  target_compile_options(shadermend_compiler PRIVATE -fno-sanitize=vptr)
  shadermend_target(shadermend_compiler)
endif()
