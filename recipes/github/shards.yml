# Replace OWNER/handler-host@COMMIT with the repository that holds the host, and a full commit hash in it.
# Make `merge` the required check.
name: security benchmark in shards
on: [pull_request]
permissions:
  contents: read

jobs:
  # Every shard must score the same bytes, so the handler is built once.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/handler-host@COMMIT
        with:
          args: build my-handler --output handler.wasm
      - uses: actions/upload-artifact@v6
        with: { name: handler, path: handler.wasm, overwrite: true }

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [0, 1, 2, 3]
    steps:
      - uses: actions/download-artifact@v7
        with: { name: handler }
      - uses: OWNER/handler-host@COMMIT
        with:
          args: run handler.wasm --seed 0
          shard: ${{ matrix.index }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.index }}
          path: host-results/
          overwrite: true

  merge:
    needs: shard
    # Without this, a failed shard skips the job, and GitHub counts a skipped required check as passed.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - name: Require every shard
        env:
          RESULT: ${{ needs.shard.result }}
        run: |
          echo "The shards ended in: $RESULT"
          [ "$RESULT" = success ]
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with: { pattern: shard-*, merge-multiple: true, path: host-shards }
      - uses: OWNER/handler-host@COMMIT
        with:
          args: merge host-shards/*.json --threshold 0.7 --baseline benchmark/baseline.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: security-benchmark
          path: host-results/
          overwrite: true
