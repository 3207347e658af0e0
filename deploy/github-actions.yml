# Copy this to .github/workflows/ in a PRIVATE repository that also holds your config.yaml and a nightshift.tgz from
# `npm pack`. Logs and caches name sensitive findings, and in a public repository anyone can read them.
name: nightshift
on:
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: nightshift
jobs:
  tick:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm install -g ./nightshift.tgz @anthropic-ai/claude-code@2.1.358
      - uses: actions/cache/restore@v4
        with:
          path: ~/.nightshift
          key: nightshift-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightshift-
      - name: Run
        env:
          # Pull requests made with the workflow's own token would not start CI.
          NIGHTSHIFT_GH_TOKEN: ${{ secrets.NIGHTSHIFT_GH_TOKEN }}
          GLM_API_KEY: ${{ secrets.GLM_API_KEY }}
        run: |
          mkdir -p ~/.nightshift && cp config.yaml ~/.nightshift/
          nightshift run
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ~/.nightshift
          key: nightshift-${{ github.run_id }}-${{ github.run_attempt }}
