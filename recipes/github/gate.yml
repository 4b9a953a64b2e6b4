# Replace OWNER/handler-host@COMMIT with the repository that holds the host, and a full commit hash in it.
name: security benchmark
on: [pull_request]
permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Build or download handler.wasm here.
      - uses: OWNER/handler-host@COMMIT
        with:
          args: run handler.wasm --threshold 0.7 --baseline benchmark/baseline.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: security-benchmark
          path: host-results/
