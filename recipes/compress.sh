#!/usr/bin/env bash
# Train the shipped `compress` model into RUNS/compress. Run it again to resume.
# Usage: GISTFIT_DATA=CORPORA recipes/compress.sh RUNS
set -euo pipefail
recipes=$(dirname "$0") runs=$1 data=$1/compress-data
shared=(--validation "$data/validation.jsonl" --credits "$recipes/compress_credits.md" --epochs 1 --threads 1)

[ -f "$data/everyday.jsonl" ] || python "$recipes/compress_data.py" "$data"

# Grammar first, from deletions alone. Then everyday text and summaries that are rewrites.
gistfit train compress "$data/deletions.jsonl" -o "$runs/compress-deletions" "${shared[@]}" \
  --rate 2e-4 --dropout 0
gistfit train compress "$data/everyday.jsonl" -o "$runs/compress" "${shared[@]}" \
  --init "$runs/compress-deletions" --documents "$data/documents.jsonl" --rate 1.3e-4 --head-rate 6e-4
