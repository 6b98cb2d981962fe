<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.ringfire.ringfire</id>
  <name>Ringfire</name>
  <summary>Explore traces of distributed PyTorch jobs</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0 AND GPL-3.0-only</project_license>
  <description>
    <p>
      Ringfire opens profiler traces, memory snapshots, Flight Recorder dumps and logs from any number of ranks. It says
      how long a step takes, what to fix, and what each fix would gain.
    </p>
    <p>
      It also draws flame graphs and timelines coloured by domain, names slow ranks and inefficient operators, explains
      hangs and out-of-memory errors, and benchmarks NCCL under CUDA graph capture.
    </p>
  </description>
  <launchable type="desktop-id">ringfire.desktop</launchable>
  <provides>
    <binary>ringfire</binary>
    <mediatype>application/x-pytorch-trace</mediatype>
    <mediatype>application/x-compressed-pytorch-trace</mediatype>
    <mediatype>application/x-pytorch-memory-snapshot</mediatype>
    <mediatype>text/x-folded-stacks</mediatype>
    <mediatype>application/x-ringfire-view</mediatype>
    <mediatype>application/x-ringfire-pack</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
