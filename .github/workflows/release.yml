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
  package:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - name: Require the tag of the version in package.json
        if: inputs.publish
        run: test "$GITHUB_REF" = "refs/tags/v$(node -p 'require("./package.json").version')"
      - run: .ci/run
      - run: npm run package
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: packages
          path: dist/*.vsix

  # A job for each store, so that a failure in one does not keep the release from the other.
  marketplace:
    if: inputs.publish
    needs: package
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: packages
      - uses: azure/login@a457da9ea143d694b1b9c7c869ebb04ebe844ef5 # v2.3.0
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          allow-no-subscriptions: true
      - run: npx --yes @vscode/vsce@3.9.2 publish --azure-credential --skip-duplicate --packagePath ./*.vsix

  open-vsx:
    if: inputs.publish
    needs: package
    runs-on: ubuntu-latest
    environment: release
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: packages
      - run: npx --yes ovsx@1.4.0 publish --skip-duplicate --packagePath ./*.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
