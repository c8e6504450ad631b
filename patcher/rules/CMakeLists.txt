# Header-only, since the layer may need no library but the C runtime.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

shadermend_library(rules)
shadermend_device_tables(shadermend_rules feature_names)
target_include_directories(shadermend_rules SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_link_libraries(shadermend_rules PUBLIC shadermend_patches)
