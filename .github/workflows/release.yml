# Run by hand on a version's tag. Without "publish" it only tests and packages.
name: Release

on:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish to the Marketplace and Open VSX
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    environment: release
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 22
      - name: Require the tag of the version in package.json
        if: inputs.publish
        run: test "$GITHUB_REF" = "refs/tags/v$(node -p 'require("./package.json").version')"
      - name: Install micromamba, for the editor tests
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          sudo ln -s "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin/micromamba
      - name: Let bubblewrap make namespaces, for the sandbox's tests
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: npm run package
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: packages
          path: dist/*.vsix
      - name: Publish to the Marketplace
        if: inputs.publish
        run: npx --no vsce publish --skip-duplicate --packagePath dist/*.vsix
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}
      - name: Publish to Open VSX
        if: inputs.publish
        run: npx --yes ovsx@1.4.0 publish --skip-duplicate --packagePath dist/*.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
