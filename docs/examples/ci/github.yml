# Sweeps ./vm over tests/ in four shards. Copy it to .github/workflows/.
# It takes Seedpoint from a submodule, and builds the program with `make vm`.
# The length of the `shard` list is the number of shards. One job builds
# Seedpoint's Debian package and your program. The others start from a bare image
# and install that package, which brings the tool's libraries and the symbolizer.
name: sweep
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates dpkg-dev file git make
      - uses: actions/checkout@v4
        with: {submodules: true}
      - run: |
          third_party/seedpoint/utils/build
          cpack --config third_party/seedpoint/build/CPackConfig.cmake
          apt-get install -y --no-install-recommends ./seedpoint_*.deb
      # A tar file keeps the permissions that an artifact drops.
      - run: make vm && tar cf program.tar vm tests seedpoint_*.deb
      - uses: actions/upload-artifact@v4
        with: {name: program, path: program.tar}

  sweep:
    needs: build
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # Docker's default filter forbids turning address randomisation off.
      options: --security-opt seccomp=unconfined
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: program}
      # The package brings the tool's libraries, and LLVM's symbolizer.
      - run: tar xf program.tar && apt-get update && apt-get install -y --no-install-recommends ./seedpoint_*.deb
      # The merge decides the result.
      - run: seedpoint sweep --corpus tests --shard "$SHARD/$SHARDS" --json "shard-$SHARD.json" -- ./vm '{}'
        continue-on-error: true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  merge:
    needs: sweep
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      - run: tar xf program.tar && apt-get update && apt-get install -y --no-install-recommends ./seedpoint_*.deb
      - run: seedpoint merge shard-*.json --json sweep.json --junit sweep.xml
      - run: seedpoint report sweep.json --markdown >>"$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: sweep.*
