set(with_cluster ${PROJECT_SOURCE_DIR}/tests/support/with-cluster)

# What follows the name is a command that the test runs under.
function(ringfire_sharing_test name)
    add_test(NAME ${name} COMMAND ${ARGN} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py --verbose)
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS sharing SKIP_RETURN_CODE 77
        ENVIRONMENT RINGFIRE_CLI=$<TARGET_FILE:ringfire-cli>)
endfunction()

ringfire_sharing_test(round_trip_test)
ringfire_sharing_test(pack_file_test)
ringfire_sharing_test(parts_test ${with_cluster} --only slurm)
ringfire_sharing_test(remote_test ${with_cluster} --only ssh)
