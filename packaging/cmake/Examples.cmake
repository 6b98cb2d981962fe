# The examples, of which most are the tests' own recordings.
set(examples ${PROJECT_BINARY_DIR}/share/ringfire/example)
set(data ${PROJECT_SOURCE_DIR}/tests/data)
file(COPY ${PROJECT_SOURCE_DIR}/resources/example/ DESTINATION ${examples})
file(COPY ${data}/gpu/ddp-hook/ ${data}/gpu/ddp-hook-snapshot/ DESTINATION ${examples}/ddp-gpu)
file(COPY ${data}/gpu/fsdp2/ DESTINATION ${examples}/fsdp2)
file(COPY ${data}/gpu/leak-oom-snapshot/ DESTINATION ${examples}/out-of-memory)
file(COPY ${data}/flight/skipped-live/pickle/ DESTINATION ${examples}/hang)
file(COPY ${data}/py-spy/hang/text/ DESTINATION ${examples}/stacks)
file(COPY ${data}/logs/ DESTINATION ${examples}/logs FILES_MATCHING PATTERN *.log)
file(COPY ${data}/runs/baseline.log ${data}/runs/slower.log ${data}/runs/pairs ${data}/runs/choices
     DESTINATION ${examples}/sweeps)
