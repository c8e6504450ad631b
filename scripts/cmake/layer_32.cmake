# The 32-bit layer. A build has one target machine, so this is a second build of the same source, in
# the folder 32/. Its library and manifests are copied beside the 64-bit ones.
include(ExternalProject)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "SHADERMEND_BUILD_32_BIT is for x86-64 builds")
endif()

set(SHADERMEND_I386 ${PROJECT_SOURCE_DIR}/build/i386 CACHE PATH
  "Where scripts/setup unpacked 32-bit libraries; the system's are used if they are not there")

string(TOUPPER ${CMAKE_BUILD_TYPE} type)
set(options
  "-DCMAKE_C_FLAGS=${CMAKE_C_FLAGS} -m32"
  # The x87 unit rounds differently, and both layers must give the same bytes.
  "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} -m32 -msse2 -mfpmath=sse"
  -DSHADERMEND_BUILD_PROGRAM=OFF
  -DSHADERMEND_BUILD_TESTS=OFF)
foreach(name IN ITEMS CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS_${type}
    CMAKE_UNITY_BUILD CMAKE_INSTALL_PREFIX CMAKE_INSTALL_LIBDIR SHADERMEND_HEADERS
    SHADERMEND_WERROR nlohmann_json_DIR)
  list(APPEND options "-D${name}=${${name}}")
endforeach()
set(tools ${SHADERMEND_I386}/usr/lib/i386-linux-gnu/cmake/SPIRV-Tools)
if(EXISTS ${tools})
  list(APPEND options -DSPIRV-Tools_DIR=${tools})
endif()

set(build_32 ${PROJECT_BINARY_DIR}/32)
ExternalProject_Add(shadermend_layer_32
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  PREFIX ${build_32}/steps
  BINARY_DIR ${build_32}
  CMAKE_ARGS --log-level=WARNING ${options}
  BUILD_COMMAND ${CMAKE_COMMAND} --build . --target shadermend_layer
  BUILD_ALWAYS ON
  USES_TERMINAL_BUILD ON
  INSTALL_COMMAND ${CMAKE_COMMAND} --install . --component layer --prefix ${PROJECT_BINARY_DIR})
install(CODE "include([[${build_32}/layer/cmake_install.cmake]])" COMPONENT layer)
