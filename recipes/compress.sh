#!/usr/bin/env bash
# Train the shipped `compress` model into RUNS/compress. Run it again to resume.
# Usage: GISTFIT_DATA=CORPORA SPACY=PYTHON recipes/compress.sh RUNS
set -euo pipefail
recipes=$(dirname "$0") runs=$1 data=$1/compress-data
shared=(--validation "$data/validation.jsonl" --credits "$recipes/compress_credits.md" --epochs 1 --threads 1)

[ -f "$data/everyday.jsonl" ] || python "$recipes/compress_data.py" "$data"

# Grammar first, from deletions alone. Then everyday text and summaries that are rewrites.
gistfit train compress "$data/deletions.jsonl" -o "$runs/compress-deletions" "${shared[@]}" \
  --rate 2e-4 --dropout 0
gistfit train compress "$data/everyday.jsonl" -o "$runs/compress-everyday" "${shared[@]}" \
  --init "$runs/compress-deletions" --documents "$data/documents.jsonl" --rate 1.3e-4 --head-rate 6e-4

# Rounds of readers' marks on the outputs of the model so far. SPACY is a Python with spaCy.
rates=("1.5e-4 1.5e-3" "1.1e-4 1e-3" "7e-5 6e-4") minutes=(42 32 26) seeds=(0 2 3) last=$runs/compress-everyday
for round in 1 2 3; do
  read -r rate head_rate <<< "${rates[round - 1]}"
  python "$recipes/round_data.py" $round "$data"
  "${SPACY:-python}" "$recipes/add_arcs.py" "$data/arcs" "$data/round$round.jsonl"
  output=$runs/compress$([ $round = 3 ] || echo "-round$round")
  gistfit train compress "$data/round$round.jsonl" -o "$output" "${shared[@]}" --init "$last" \
    --rate "$rate" --head-rate "$head_rate" --dropout 0 --minutes "${minutes[round - 1]}" \
    --seed "${seeds[round - 1]}" --validate-every 10000
  last=$output
done
python "$recipes/fit_judge.py" "$runs/compress" rivals4
