name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:
  # A new version of the game can break the bot with no change of ours.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/echo-loop
          key: test-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: .ci/run
      - run: tar -czf echo-loop.tar.gz -C ~/.cache/echo-loop/target/debug echo-loop
      - uses: actions/upload-artifact@v4
        with:
          name: debug-binary
          path: echo-loop.tar.gz
          retention-days: 1

  # The practice world is not Minecraft. The newest version is reached through ViaProxy, which the bot fetches.
  real-servers:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        software: [vanilla, paper]
        version: ["26.1", newest]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/download-artifact@v4
        with:
          name: debug-binary
      - run: tar -xzf echo-loop.tar.gz
      - run: scripts/test-real-server "$SOFTWARE" "$VERSION" | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash
        env:
          SOFTWARE: ${{ matrix.software }}
          VERSION: ${{ matrix.version }}
          EULA: "true"
          ECHO_LOOP_BIN: ${{ github.workspace }}/echo-loop

  # An optimised build is long, so it runs only for a tag or on request.
  binaries:
    if: startsWith(github.ref, 'refs/tags/') || github.event_name == 'workflow_dispatch'
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, platform: linux-x64 }
          - { os: ubuntu-22.04-arm, platform: linux-arm64 }
          - { os: macos-latest, platform: darwin-arm64 }
          - { os: windows-latest, platform: win32-x64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 240
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: arduino/setup-protoc@v3
        with:
          repo-token: ${{ github.token }}
      - run: scripts/package
      - run: scripts/test-package
        if: runner.os != 'Windows'
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.platform }}
          path: dist

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [binaries, real-servers]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
    steps:
      # Each platform's folder also holds the files that are the same for all. Linux's copy is laid over them.
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
      - uses: actions/download-artifact@v4
        with:
          name: dist-linux-x64
      - name: Check that the tag names the version that was built
        run: test -f "npm/echo-loop-${GITHUB_REF_NAME#v}.tgz"
      - run: sha256sum -- *.tar.gz *.mcpb install.* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz ./*.mcpb install.* server.json SHA256SUMS
      # The launcher goes last, so that nobody installs it before its platform's package is there.
      - name: Publish to npm
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          for package in ./npm/echo-loop-[a-z]*.tgz ./npm/echo-loop-[0-9]*.tgz; do
            npm publish --provenance --access public "$package"
          done
