name: book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/mist-companion/data
          key: downloads-${{ hashFiles('mist/settings.py', 'mist/data/sources.csv') }}
      - run: make setup
      - name: Download the files that the tests of the records read
        run: |
          .venv/bin/python -c "from mist.runtime.downloads import fetch, sources; list(map(fetch, sources()))"
          echo "MIST_DATA=$HOME/.cache/mist-companion/data" >> "$GITHUB_ENV"
      - run: make test
      - run: env -u MIST_DATA make book
      - run: make check
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  deploy:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
