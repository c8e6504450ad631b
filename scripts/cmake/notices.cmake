# The licences of the libraries that are compiled into the installed files, from the system's copies.
set(notices_folder share/doc/shadermend/third-party)

function(install_notice file name)
  # A link would be installed as a link.
  file(REAL_PATH ${file} real)
  install(FILES ${real} DESTINATION ${notices_folder} RENAME ${name}.txt)
endfunction()

# notice(LIBRARY PACKAGE...) installs LIBRARY.txt, from the first of the packages that has a licence.
function(notice library)
  string(REPLACE + X licence SHADERMEND_LICENCE_${library})
  string(REPLACE - _ licence ${licence})
  string(TOUPPER ${licence} licence)
  list(TRANSFORM ARGN PREPEND /usr/share/doc/ OUTPUT_VARIABLE debian)
  list(TRANSFORM ARGN PREPEND /usr/share/licenses/ OUTPUT_VARIABLE others)
  find_file(${licence} NAMES copyright LICENSE LICENSE.txt LICENSE.md LICENSE.MIT COPYING.RUNTIME
    PATHS ${debian} ${others} NO_DEFAULT_PATH
    DOC "The licence of ${library}, to be installed")
  if(NOT EXISTS "${${licence}}")
    message(WARNING "The licence of ${library} will not be installed. Before you pass this build "
      "on, name its file in ${licence}.")
    return()
  endif()
  install_notice(${${licence}} ${library})

  # Debian's only point to the common texts, which a tarball's user may not have.
  file(READ ${${licence}} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
  list(REMOVE_DUPLICATES common)
  foreach(file IN LISTS common)
    cmake_path(GET file FILENAME name)
    if(EXISTS ${file})
      install_notice(${file} ${name})
    endif()
  endforeach()
endfunction()

notice(CLI11 libcli11-dev cli11-devel cli11)
notice(fmt libfmt-dev fmt)
notice(glslang glslang-dev glslang)
notice(libstdc++ libstdc++6 libstdc++ libgcc gcc-libs)
notice(nlohmann-json nlohmann-json3-dev json-devel nlohmann-json)
notice(SPIRV-Cross libspirv-cross-c-shared-dev spirv-cross-devel spirv-cross)
notice(SPIRV-Headers spirv-headers spirv-headers-devel)
notice(SPIRV-Tools spirv-tools spirv-tools-libs)
notice(toml++ libtomlplusplus-dev tomlplusplus)
notice(Vulkan-Headers libvulkan-dev vulkan-headers)
notice(xxHash libxxhash-dev xxhash xxhash-libs)
