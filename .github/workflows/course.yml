name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch: # so that a new copy can be published before anything is pushed

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    container:
      # Debian, because Ubuntu ships Chromium only as a snap. Bubblewrap needs the privileges.
      image: python:${{ matrix.python }}-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - run: git config --system --add safe.directory '*'
      # The container shares its host's kernel, where Ubuntu keeps user namespaces from bubblewrap.
      - name: Allow user namespaces on this throwaway machine
        run: |
          switch=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
          if [ -e "$switch" ]; then echo 0 > "$switch"; fi
      # GitHub's HOME belongs to another user, and Firefox will not start as root with that.
      - run: HOME=/root .ci/run

  learner:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        # GitHub offers Intel Macs until August 2027.
        system: [windows-latest, macos-latest, macos-15-intel]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --prefer-binary ".[lab]" -c tools/constraints.txt
      - name: Start, answer, submit and check, outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          dp-course start course
          cp "$GITHUB_WORKSPACE"/solutions/*.ipynb course/exercises
          dp-course submit course --name "A Learner"
          dp-course check A-Learner-dp-course.zip | tee marks.txt
          grep -q "Every exercise is passed" marks.txt

  # It needs only a good build. A linter or a browser must not keep a class from its site.
  publish:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: read
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - id: site
        uses: actions/configure-pages@v6
      # Set the repository variable SOLUTIONS to "no" to publish without them.
      - run: make book
        env:
          SOLUTIONS: ${{ vars.SOLUTIONS || 'yes' }}
          ASSIGNMENTS: ${{ vars.ASSIGNMENTS }}
          SITE_URL: ${{ steps.site.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: pages
        uses: actions/deploy-pages@v5
