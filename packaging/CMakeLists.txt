# What a volunteer installs, as the component "product", and the Debian package of that.
set(executables ebbwork ebbwork-stub boinc-ebbwork boinc-ebbwork-gpu boinc-ebbwork-governor)

# They find each other in one folder. The stub is installed there with the SDK's targets.
install(TARGETS ebbwork boinc-ebbwork boinc-ebbwork-gpu boinc-ebbwork-governor
  DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/ebbwork COMPONENT product)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_LIBEXECDIR BASE_DIRECTORY ${CMAKE_INSTALL_BINDIR}
  OUTPUT_VARIABLE way)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/link)
file(CREATE_LINK ${way}/ebbwork/ebbwork ${CMAKE_CURRENT_BINARY_DIR}/link/ebbwork SYMBOLIC)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/link/ TYPE BIN COMPONENT product)
install(FILES ebbwork-govern.service DESTINATION lib/systemd/system COMPONENT product)

# The rest is the component "manual", which the archive has too.
function(install_manual folder)
  install(${ARGN} DESTINATION ${folder} COMPONENT manual)
endfunction()
install_manual(${CMAKE_INSTALL_DATADIR}/bash-completion/completions FILES ebbwork.bash)
install_manual(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions FILES _ebbwork)
install_manual(${CMAKE_INSTALL_DATADIR}/ebbwork DIRECTORY ../rules/profiles ../examples/server
  USE_SOURCE_PERMISSIONS)
install_manual(${CMAKE_INSTALL_DOCDIR} FILES ../README.md ../LICENSE)
install_manual(${CMAKE_INSTALL_DOCDIR} FILES ../LICENSE RENAME copyright)
install_manual(${CMAKE_INSTALL_DOCDIR} DIRECTORY ../docs)

# A man page is a page of the docs under another heading.
find_program(LOWDOWN lowdown)
function(add_man_page name section source purpose)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}.${section})
  add_custom_command(OUTPUT ${page}.gz
    COMMAND awk -v name=${name} -v purpose=${purpose} -f man.awk ../docs/${source} > ${page}.md
    COMMAND ${LOWDOWN} -s -tman --out-no-smarty -m title=${name} -m section=${section}
            -m "source=ebbwork ${PROJECT_VERSION}" -o ${page} ${page}.md
    COMMAND gzip -9nf ${page}
    DEPENDS man.awk ../docs/${source}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  add_custom_target(${name}-man ALL DEPENDS ${page}.gz)
  add_dependencies(ebbwork ${name}-man)
  install_manual(${CMAKE_INSTALL_MANDIR}/man${section} FILES ${page}.gz)
endfunction()
if(LOWDOWN)
  add_man_page(ebbwork 1 commands.md "a fast and polite worker for BOINC volunteer computing")
  add_man_page(ebbwork-rules 5 rules.md "the language of ebbwork's rule files")
endif()

# For the archive.
add_custom_target(portable)
foreach(name IN LISTS executables)
  add_executable(portable-${name} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${name}>)
  get_target_property(libraries ${name} LINK_LIBRARIES)
  target_link_libraries(portable-${name} PRIVATE ${libraries})
  target_link_options(portable-${name} PRIVATE
    -s -static-libstdc++ LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(portable-${name} PROPERTIES
    LINKER_LANGUAGE CXX OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
  add_dependencies(portable portable-${name} ${name})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL product manual)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ebbwork project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fast and polite worker for BOINC volunteer computing")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It runs all its tasks in one dispatcher, with kernels chosen by measurement
and within the volunteer's rules. Its apps analyse the light curves of
Asteroids@home, SETI@home MultiBeam work units and batches of matrices, under
BOINC or offline. Its optional service applies the same rules to the tasks of
every other BOINC project.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see a library that is loaded at run time.
string(REPLACE ".so." "" CPACK_DEBIAN_PACKAGE_DEPENDS ${ZIP_SONAME})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "boinc-client, opencl-icd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${CMAKE_CURRENT_SOURCE_DIR}/postinst
  ${CMAKE_CURRENT_SOURCE_DIR}/prerm ${CMAKE_CURRENT_SOURCE_DIR}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
