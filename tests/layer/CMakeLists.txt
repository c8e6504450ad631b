find_library(VULKAN_LOADER vulkan HINTS $ENV{VULKAN_SDK}/lib REQUIRED)

# The loader opens this library, and the tests link it.
file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(mock_driver SHARED ${sources})
target_link_libraries(mock_driver PUBLIC vulkan_headers)
shadermend_target(mock_driver)
file(GENERATE OUTPUT mock_driver.json INPUT driver/manifest.json.in)

# Apart from the rest, which brings the harness and its main().
set(application_sources support/application.cpp support/sealed.cpp)
add_library(layer_test_application STATIC ${application_sources})
target_include_directories(layer_test_application PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(layer_test_application PUBLIC mock_driver ${VULKAN_LOADER})
shadermend_target(layer_test_application)

file(GENERATE OUTPUT paths.cpp INPUT support/paths.cpp.in)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS support/*.cpp)
list(REMOVE_ITEM sources ${application_sources})
add_library(layer_test_support STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/paths.cpp)
target_link_libraries(layer_test_support
  PUBLIC layer_test_application shadermend_test_support Threads::Threads ${CMAKE_DL_LIBS})
shadermend_target(layer_test_support)

add_executable(mock_client client/main.cpp)
target_link_libraries(mock_client PRIVATE layer_test_application)
set_target_properties(mock_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
shadermend_target(mock_client)

file(STRINGS ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h hot_commands
  REGEX "PFN_vk(CmdDraw|CmdDispatch|CmdTraceRays|CmdBind|QueueSubmit|QueueBind)")
list(FILTER hot_commands INCLUDE REGEX "PFN_")
list(TRANSFORM hot_commands REPLACE ".*PFN_([A-Za-z0-9]+)\\).*" "\"\\1\",")
list(JOIN hot_commands "\n" hot_commands)
file(CONFIGURE OUTPUT hot_commands.inc CONTENT "${hot_commands}\n")

# layer_test(NAME FILES [STACKS stack...] [LABELS label...]) runs on both loaders, and on STACKS.
function(layer_test name files)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "STACKS;LABELS")
  file(GLOB sources CONFIGURE_DEPENDS ${files})
  shadermend_test(${name} STACKS system current ${test_STACKS} SOURCES ${sources}
    LIBRARIES layer_test_support shadermend_diagnose DEPENDS shadermend_layer)
  set_property(TEST ${name}.system ${name}.current APPEND PROPERTY LABELS ${test_LABELS})
endfunction()

layer_test(mock mock/*.cpp LABELS mock)
target_include_directories(test_mock PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
layer_test(threads threads/*.cpp LABELS mock threads)
layer_test(bindings bindings/*.cpp STACKS gpu)
layer_test(live "live/*.cpp;bindings/rig.cpp;end_to_end/execute.cpp;end_to_end/session.cpp"
  STACKS gpu)
target_link_libraries(test_live PRIVATE shadermend_live)
layer_test(layer end_to_end/*.cpp STACKS gpu)
add_dependencies(test_layer mock_client)
if(TARGET shadermend)
  add_dependencies(test_layer shadermend)
endif()
