# Everything that Ringfire needs to build and run, for users without root. See docs/install.md.
name: ringfire
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - python
  - cli11
  - fmt
  - isa-l
  - libabseil
  - libarchive
  - libsqlite
  - nlohmann_json
  - re2
  - simdjson
  - tomlplusplus
  - utfcpp
  - zstd
  # The window
  - qt6-main
  - qt6-charts
  - libgl-devel
  # The tests
  - rapidcheck
  - openmpi
