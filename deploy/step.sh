#!/bin/bash
# step.sh RECORDS_URL NAME ARGUMENT...: run one Perron command, then copy its record and page to S3.
set -euo pipefail
records=$1 name=$2
shift 2
kept=$(mktemp -d)
trap 'rm -r "$kept"' EXIT
spark-submit --deploy-mode client "$(dirname "$0")/driver.py" "$@" \
  --record "$kept/$name.json" --report "$kept/$name.html"
aws s3 cp --recursive "$kept" "$records"
