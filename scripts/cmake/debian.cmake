# CPack runs this on the staged files, before it packs them. It fits them to Debian's ways.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")

# apt uninstalls.
file(REMOVE_RECURSE "${usr}/share/shadermend")
file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")
execute_process(COMMAND gzip -9n "${usr}/share/man/man1/shadermend.1" COMMAND_ERROR_IS_FATAL ANY)

# CPack's own search would make everyone install 32-bit libraries for the 32-bit layer, which only
# runs in programs that already have them.
file(GLOB_RECURSE binaries "${usr}/bin/*" "${usr}/libexec/*" "${usr}/*_patch.so" "${usr}/libshadermend.so")
set(scratch "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
file(WRITE "${scratch}/debian/control" "")
set(search dpkg-shlibdeps)
if(CPACK_SHADERMEND_SYSROOT)
  set(search env DEB_HOST_ARCH=${CPACK_DEBIAN_PACKAGE_ARCHITECTURE} dpkg-shlibdeps
    "-S${CPACK_SHADERMEND_SYSROOT}")
endif()
execute_process(COMMAND ${search} -O ${binaries} WORKING_DIRECTORY "${scratch}"
  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE errors RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "dpkg-shlibdeps: ${failed}\n${errors}")
endif()
string(REPLACE "shlibs:Depends=" "" libraries "${found}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${libraries}, libvulkan1")
