name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Each platform adds about 9 MB to every wheel.
  libraries:
    strategy:
      matrix:
        runner: &runners [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - run: make python/sparkwasm/_native.abi3.so
      - uses: actions/upload-artifact@v4
        with:
          name: jni-${{ matrix.runner }}
          path: build/resources/sparkwasm/native
      - uses: actions/upload-artifact@v4
        with:
          name: extension-${{ matrix.runner }}
          path: python/sparkwasm/_native.abi3.so

  # A driver ships its jar to executors of any platform, so the jars hold every library, and all wheels the same jars.
  jars:
    needs: libraries
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - uses: actions/download-artifact@v5
        with:
          pattern: jni-*
          merge-multiple: true
          path: build/resources/sparkwasm/native
      - uses: actions/download-artifact@v5
        with:
          name: extension-ubuntu-24.04
          path: python/sparkwasm
      - run: make package
      - name: Check that each jar has the three libraries
        run: |
          for jar in python/sparkwasm/_assets/*.jar; do
            test "$(jar tf "$jar" | grep -c libsparkwasm_jni)" = 3
          done
      - uses: actions/upload-artifact@v4
        with:
          name: assets
          path: python/sparkwasm/_assets

  wheels:
    needs: jars
    strategy:
      matrix:
        runner: *runners
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - uses: actions/download-artifact@v5
        with:
          name: extension-${{ matrix.runner }}
          path: python/sparkwasm
      - uses: actions/download-artifact@v5
        with:
          name: assets
          path: python/sparkwasm/_assets
      - run: pip install build && SPARKWASM_PREBUILT=1 python -m build --wheel
      - name: Try the wheel
        run: |
          pip install dist/*.whl pyspark
          sparkwasm doctor
          python examples/record_linkage.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl

  draft:
    if: github.ref_type == 'tag'
    needs: wheels
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" wheel-*/*.whl assets/*.jar
        env:
          GH_TOKEN: ${{ github.token }}
