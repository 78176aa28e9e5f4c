name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test-and-build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
            python: .venv/Scripts/python.exe
            app: curator
            program: curator/curator.exe
          - os: macos-latest
            python: .venv/bin/python
            app: Curator.app
            program: Curator.app/Contents/MacOS/curator
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    env:
      CURATOR_MODELS: ${{ github.workspace }}/.tools/models
    steps:
      - name: Keep line endings as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: |
            .tools/models
            build/llama-*/lib
          key: ${{ matrix.os }}-${{ hashFiles('curator/scoring/catalog.py', 'curator/scoring/index/*.py', 'curator/scoring/llama.py', 'packaging/app/portable_llama.py') }}
      - name: Test
        run: python packaging/bootstrap.py test
      - name: Check that llama.cpp arrived, and its tests were not skipped
        run: ${{ matrix.python }} -c "import llama_cpp"
      - name: Build the app
        run: python packaging/bootstrap.py app
      - name: Pack it, keeping links and permissions
        run: tar -czf curator.tar.gz -C dist ${{ matrix.app }}
      - name: Try it outside the checkout
        run: |
          mkdir "$RUNNER_TEMP/unpacked"
          (cd "$RUNNER_TEMP/unpacked" && tar -xzf -) < curator.tar.gz
          ${{ matrix.python }} packaging/try_installed.py "$RUNNER_TEMP/unpacked/${{ matrix.program }}"
      - uses: actions/upload-artifact@v4
        with:
          name: curator-${{ matrix.os }}
          path: curator.tar.gz
