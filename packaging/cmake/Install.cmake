# Two components: "tools" needs no Qt, and "window" needs "tools".
# The folders are fixed, since the window looks for ringfire-bench beside itself and for the examples and the manual in ../share.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
    message(WARNING "lowdown was not found, so no man pages will be installed.")
endif()

# Installs a program, and its page of the manual as a man page.
function(ringfire_install program component page summary)
    install(TARGETS ${program} DESTINATION bin COMPONENT ${component})
    if(NOT LOWDOWN)
        return()
    endif()
    set(man ${PROJECT_BINARY_DIR}/man)
    string(TOUPPER ${program} title)
    file(CONFIGURE OUTPUT ${man}/${program}.md CONTENT "# NAME\n\n${program} - ${summary}\n\n")
    add_custom_command(OUTPUT ${man}/${program}.1
        COMMAND ${CMAKE_COMMAND} -E cat ${man}/${program}.md ${PROJECT_SOURCE_DIR}/docs/${page}
            | ${LOWDOWN} -s -tman --nroff-nolinks --out-no-smarty -M title=${title} -M section=1
                -M "source=Ringfire ${PROJECT_VERSION}" -M "volume=User Commands" -o ${man}/${program}.1
        DEPENDS ${man}/${program}.md docs/${page} VERBATIM)
    add_custom_target(${program}-man ALL DEPENDS ${man}/${program}.1)
    add_dependencies(${program} ${program}-man)
    install(FILES ${man}/${program}.1 DESTINATION share/man/man1 COMPONENT ${component})
endfunction()

ringfire_install(ringfire-cli tools cli.md "report on traces and memory snapshots of PyTorch jobs")
ringfire_install(ringfire-bench tools benchmark.md "time collectives with NCCL or Gloo")
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ringfire DESTINATION share COMPONENT tools)
install(FILES LICENSE DESTINATION share/doc/ringfire COMPONENT tools)

if(RINGFIRE_WINDOW)
    ringfire_install(ringfire window window.md "explore traces of distributed PyTorch jobs in a window")
    install(FILES ${packaging}/LICENSE.GPL-3.0 DESTINATION share/doc/ringfire COMPONENT window)
    set(desktop ${packaging}/desktop)
    install(FILES ${desktop}/ringfire.desktop DESTINATION share/applications COMPONENT window)
    install(FILES ${desktop}/ringfire.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT window)
    install(FILES ${desktop}/ringfire.xml DESTINATION share/mime/packages COMPONENT window)
    install(FILES ${desktop}/local.ringfire.ringfire.metainfo.xml DESTINATION share/metainfo COMPONENT window)
endif()

if(RINGFIRE_TESTS)
    add_test(NAME install_test COMMAND bash ${PROJECT_SOURCE_DIR}/tests/install_test.sh
        ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<BOOL:${RINGFIRE_WINDOW}> $<BOOL:${LOWDOWN}>)
    set_tests_properties(install_test PROPERTIES TIMEOUT 300)
endif()
