# Builds every package for a tag, and attaches them to a draft release. Nothing goes to a registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binaries:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Run the wheel
        env:
          WELLKEPT_HOME: ${{ runner.temp }}/home
        run: |
          python -m pip install dist/*.whl
          python examples/quick_start.py
      - name: Archive the wheel's binary
        env:
          NAME: wellkept-${{ matrix.target }}
        run: |
          mkdir "$NAME"
          python -m zipfile --extract dist/*.whl wheel
          install -m 755 wheel/*.data/scripts/wellkept* "$NAME"
          cp README.md LICENSE-* "$NAME"
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  sources:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Check the tag against the packages' versions
        if: github.ref_type == 'tag'
        run: |
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          test "v$(jq -r .version clients/typescript/package.json)" = "$GITHUB_REF_NAME"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Pack the TypeScript client
        working-directory: clients/typescript
        run: |
          npm install --no-package-lock
          npm pack --pack-destination ../../dist
      - uses: actions/upload-artifact@v4
        with:
          name: sources
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [binaries, sources]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum wellkept* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes wellkept* SHA256SUMS
