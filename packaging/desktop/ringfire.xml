<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names that tell what a file is: *.json and *.pickle as a whole belong to other programs. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-pytorch-trace">
    <comment>PyTorch profiler trace</comment>
    <sub-class-of type="application/json"/>
    <icon name="ringfire"/>
    <glob pattern="*.trace.json"/>
    <glob pattern="*_trace.json"/>
  </mime-type>
  <mime-type type="application/x-compressed-pytorch-trace">
    <comment>PyTorch profiler trace, compressed</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="ringfire"/>
    <glob pattern="*.trace.json.gz"/>
    <glob pattern="*_trace.json.gz"/>
  </mime-type>
  <mime-type type="application/x-pytorch-memory-snapshot">
    <comment>PyTorch memory snapshot</comment>
    <icon name="ringfire"/>
    <glob pattern="*snapshot*.pickle"/>
    <glob pattern="*rank*.pickle"/>
  </mime-type>
  <!-- Saved views and packs share an ending, so their first bytes tell them apart. -->
  <mime-type type="application/x-ringfire-view">
    <comment>Ringfire saved view</comment>
    <sub-class-of type="application/json"/>
    <icon name="ringfire"/>
    <glob pattern="*.ringfire"/>
    <magic priority="60">
      <match type="string" offset="0" value="{">
        <match type="string" offset="1:64" value="&quot;ringfire_view&quot;"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-ringfire-pack">
    <comment>Ringfire pack of a job</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="ringfire"/>
    <glob pattern="*.ringfire"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="RFPK"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="text/x-folded-stacks">
    <comment>Folded stacks</comment>
    <sub-class-of type="text/plain"/>
    <icon name="ringfire"/>
    <glob pattern="*.folded"/>
  </mime-type>
</mime-info>
