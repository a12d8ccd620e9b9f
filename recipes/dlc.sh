#!/usr/bin/env bash
# Train `dlc` models into RUNS. Run it again to resume.
# Usage: GISTFIT_DATA=CORPORA recipes/dlc.sh RUNS [shipped|figures]
set -euo pipefail
recipes=$(dirname "$0") runs=$1 data=$1/dlc-data
shared=(--input-characters 800 --credits "$recipes/dlc_credits.md" --threads 1)

curate() {
  gistfit curate "$GISTFIT_DATA"/{cnndm,xsum}/train.jsonl.gz -o "$data" "$@"
}

case ${2:-shipped} in
shipped)
  if [ ! -f "$data/texts.jsonl" ]; then
    curate --division short --division shortest --rows 140
    # Hardly any XSum reference is long enough, so CNN/DailyMail gives nearly all of these.
    curate --division long --division long-low-variance --rows 280
    gzip -dc "$GISTFIT_DATA/cnndm/validation.jsonl.gz" | awk 'NR % 10 == 0' >"$data/texts.jsonl"
  fi
  gistfit train dlc "$data"/{short,long}.jsonl -o "$runs/dlc" "${shared[@]}"
  gistfit calibrate "$runs/dlc" "$data/texts.jsonl" --rows 40
  ;;
figures)
  gistfit train dlc "$data"/{shortest,long-low-variance}.jsonl -o "$runs/dlc-others" "${shared[@]}" \
    --steps 50
  gistfit train dlc "$data"/{short,long}.jsonl -o "$runs/dlc-gpt2" "${shared[@]}" \
    --base openai-community/gpt2 --generated-only --rate 2e-3
  gistfit calibrate "$runs/dlc-gpt2" "$data/texts.jsonl" --rows 30 \
    --least 0 --most 1 --step 0.2
  ;;
*)
  echo "the recipes are shipped and figures" >&2
  exit 2
  ;;
esac
