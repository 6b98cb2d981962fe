# Two components: "tools" needs no Qt, and "window" needs "tools".
# The folders are fixed, since the window looks for ringfire-bench beside itself and for the example in ../share.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# Installs a program with its man page, which is written from that very program's --help.
function(ringfire_install program component summary)
    install(TARGETS ${program} DESTINATION bin COMPONENT ${component})
    install(CODE "
        set(folder \"\${CMAKE_INSTALL_PREFIX}/share/man/man1\")
        set(page \"\$ENV{DESTDIR}\${folder}/${program}.1\")
        message(STATUS \"Installing: \${page}\")
        file(INSTALL DESTINATION \"\${folder}\" TYPE DIRECTORY FILES \"\")
        execute_process(COMMAND bash \"${packaging}/manual.sh\" \"$<TARGET_FILE:${program}>\" \"${summary}\"
            OUTPUT_FILE \"\${page}\" COMMAND_ERROR_IS_FATAL ANY)
        file(CHMOD \"\${page}\" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
        list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${folder}/${program}.1\")"
        COMPONENT ${component})
endfunction()

ringfire_install(ringfire-cli tools "report on traces and memory snapshots of PyTorch jobs")
ringfire_install(ringfire-bench tools "time collectives with NCCL or Gloo")
install(DIRECTORY resources/example DESTINATION share/ringfire COMPONENT tools)
install(FILES LICENSE DESTINATION share/doc/ringfire COMPONENT tools)

if(RINGFIRE_WINDOW)
    ringfire_install(ringfire window "explore traces of distributed PyTorch jobs in a window")
    install(FILES ${packaging}/LICENSE.GPL-3.0 DESTINATION share/doc/ringfire COMPONENT window)
    set(desktop ${packaging}/desktop)
    install(FILES ${desktop}/ringfire.desktop DESTINATION share/applications COMPONENT window)
    install(FILES ${desktop}/ringfire.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT window)
    install(FILES ${desktop}/ringfire.xml DESTINATION share/mime/packages COMPONENT window)
    install(FILES ${desktop}/local.ringfire.ringfire.metainfo.xml DESTINATION share/metainfo COMPONENT window)
endif()

if(RINGFIRE_TESTS)
    add_test(NAME install_test COMMAND bash ${PROJECT_SOURCE_DIR}/tests/install_test.sh
        ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<BOOL:${RINGFIRE_WINDOW}>)
    set_tests_properties(install_test PROPERTIES TIMEOUT 300)
endif()
