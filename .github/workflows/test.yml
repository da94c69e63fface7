name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-latest
            parts: lint types python heavy extension editor
          # The editor's tests drive code-server, and the desktop job stands in for them here.
          - system: macos-latest
            parts: python heavy extension
          - system: windows-latest
            parts: python heavy extension
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: npm test -- ${{ matrix.parts }}
        shell: bash

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-latest
            install: sudo snap install code --classic
            screen: xvfb-run --auto-servernum
          - system: macos-latest
            install: brew install --cask visual-studio-code
          - system: windows-latest
            install: choco install vscode --yes --no-progress
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - name: Install VS Code
        run: ${{ matrix.install }}
      - run: ${{ matrix.screen }} npm test -- desktop
        shell: bash
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: failure()
        with:
          name: logs-${{ matrix.system }}
          path: dist/desktop-logs
