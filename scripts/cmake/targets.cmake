# Warnings for the product's own source.
function(shadermend_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SHADERMEND_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # Optimised, it warns wrongly about plain assignments to std::string.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# The static library shadermend_NAME, of every .cpp file in and below the current folder.
function(shadermend_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(shadermend_${name} STATIC ${sources})
  target_include_directories(shadermend_${name} PUBLIC ${PROJECT_SOURCE_DIR}/patcher)
  target_compile_options(shadermend_${name} PRIVATE -ffunction-sections -fdata-sections)
  shadermend_warnings(shadermend_${name})
endfunction()
