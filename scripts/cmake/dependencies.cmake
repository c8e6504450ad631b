find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(nlohmann_json REQUIRED)

set(SHADERMEND_HEADERS ${PROJECT_SOURCE_DIR}/.deps/headers/usr CACHE PATH
  "A prefix whose Vulkan and SPIR-V headers are preferred to the system's")
# Headers serve any machine, so a cross build takes them from there too.
if(CMAKE_CROSSCOMPILING)
  list(PREPEND CMAKE_FIND_ROOT_PATH ${SHADERMEND_HEADERS})
endif()

# Sets `variable` to the include folder whose `header` contains `text`, or says how to get one.
function(find_headers variable header text what)
  find_path(found ${header} HINTS ${SHADERMEND_HEADERS}/include $ENV{VULKAN_SDK}/include NO_CACHE)
  if(found)
    file(STRINGS ${found}/${header} is_recent REGEX ${text} LIMIT_COUNT 1)
    set(cause "${found}/${header} is too old")
  else()
    set(cause "${header} was not found")
  endif()
  if(NOT is_recent)
    message(FATAL_ERROR "The build needs ${what}, and ${cause}. Run scripts/setup, which gets them "
      "without changing the system, or set VULKAN_SDK or -DSHADERMEND_HEADERS to a prefix that "
      "has them.")
  endif()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

find_headers(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h "define VK_API_VERSION_1_4"
  "the headers of Vulkan 1.4 or later")
find_headers(SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp OpUntypedVariableKHR
  "the SPIR-V headers of Vulkan 1.4 or later")
find_file(VULKAN_REGISTRY vk.xml
  HINTS ${VULKAN_INCLUDE_DIR}/../share/vulkan/registry NO_CACHE REQUIRED)

add_library(vulkan_headers INTERFACE)
target_include_directories(vulkan_headers SYSTEM INTERFACE ${VULKAN_INCLUDE_DIR})
add_library(spirv_headers INTERFACE)
target_include_directories(spirv_headers SYSTEM INTERFACE ${SPIRV_INCLUDE_DIR})
