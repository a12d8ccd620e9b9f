#!/usr/bin/env bash
# Train a `nacc` model into RUNS. Run it again to resume.
# Usage: GISTFIT_DATA=CORPORA recipes/nacc.sh RUNS [shipped|unsupervised]
set -euo pipefail
recipes=$(dirname "$0") runs=$1 data=$1/nacc-data
shared=(--validation "$data/validation.jsonl" --credits "$recipes/nacc_credits.md" --threads 1)

[ -f "$data/headlines.jsonl" ] || python "$recipes/nacc_data.py" "$data"

case ${2:-shipped} in
shipped)
  # Every kind of headline first, then the wire services alone.
  gistfit train nacc "$data/broad.jsonl" -o "$runs/nacc-broad" "${shared[@]}" \
    --epochs 1 --rate 2e-4 --dropout 0
  gistfit train nacc "$data/wire.jsonl" -o "$runs/nacc" "${shared[@]}" \
    --init "$runs/nacc-broad" --epochs 1 --rate 8e-5 --head-rate 4e-4
  ;;
unsupervised)
  gistfit train nacc "$data/sentences.jsonl" -o "$runs/nacc-unsupervised" "${shared[@]}" \
    --unsupervised --headlines "$data/headlines.jsonl" --search-words 8 --favour-lead \
    --epochs 1.5 --rate 2e-4 --dropout 0
  ;;
*)
  echo "the recipes are shipped and unsupervised" >&2
  exit 2
  ;;
esac
