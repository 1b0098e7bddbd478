name: Toolchain
description: Rust, a JDK, Maven and Python, at the versions that scripts/check-prerequisites requires.
runs:
  using: composite
  steps:
    - run: rustup default 1.100 && rustup target add wasm32-unknown-unknown
      shell: bash
    - uses: actions/setup-java@v5
      with:
        distribution: temurin
        java-version: "25"
    - uses: stCarolas/setup-maven@v5
      with:
        maven-version: 3.10.3
    - uses: actions/setup-python@v6
      with:
        python-version-file: .python-version
