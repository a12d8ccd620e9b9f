#!/usr/bin/env bash
# Print the ROUGE tables of docs/results.md. RUNS holds the models that recipes/nacc.sh trains.
# Usage: GISTFIT_DATA=CORPORA benchmarks/quality.sh compress | nacc RUNS
set -euo pipefail

score() {
  printf '\n## %s\n\n' "$1"
  gistfit evaluate "$GISTFIT_DATA/$1/test.jsonl.gz" "${@:2}"
}

if [ "$1" = compress ]; then
  score google_compression --max 60 --style sentence \
    --outputs "$GISTFIT_DATA/google_compression/peers/kamigaito_2020_slahan_w_syn.jsonl.gz"
  score ladders --summary-column cuts --summary-column summaries
  score cnndm --max 280
  score wikinews_headlines --max 70
  score scitldr --max 160
  score aeslc --max 40
  score debian_descriptions --max 60 --style headline
else
  systems=(--engine nacc --model "$2/nacc-unsupervised")
  systems+=(--decoder greedy --decoder bucketed --decoder exact)
  score gigaword --max 50 "${systems[@]}" --outputs "$GISTFIT_DATA/gigaword/peers/nacc_hc8.jsonl.gz"
  score duc2004_tok --max 75 --measure recall --byte-limit 75 "${systems[@]}" --force-length
fi
