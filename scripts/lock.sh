#!/usr/bin/env bash
# Write both lock files from pyproject.toml. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
compile=(uv pip compile --python-version 3.11 --no-header --no-annotate --quiet)

"${compile[@]}" pyproject.toml --extra dev --extra lab --extra dask --extra book --extra teaching --universal \
    --output-file requirements.lock

# Each declared bound as an exact version, beside the tools that the tests need.
bounds=$(sed -nE 's/.*"([^" ]+)>=([0-9.]+)".*/\1==\2/p' pyproject.toml)
printf '%s\n' "$bounds" duckdb editables hypothesis pytest pytest-xdist |
    "${compile[@]}" - --output-file .ci/lowest.lock
