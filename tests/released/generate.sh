#!/usr/bin/env bash
# Records how the files in this directory were written. Do not run it with a later version: the tests show that files
# of version 0.1.0 still open. Usage: generate.sh ABLATE_0_1_0 TOY_ENCODER_DIRECTORY
# The encoder is the one that `ablate_encoders::create_toy_encoder` writes.
set -euo pipefail
ablate=$1
ln -s "$2" toy-encoder
trap 'rm -f toy-encoder' EXIT

# One short document keeps the number of features, and so the files, small.
"$ablate" train fast --dataset english.jsonl --epochs 60 --out fast.bin
"$ablate" train mars-tuned --dataset sample --out mars-tuned.bin
"$ablate" train neural --dataset english.jsonl --epochs 60 --encoder toy-encoder --layers 1 --out neural.bin
"$ablate" train e2e --dataset english.jsonl --epochs 200 --members 1 --encoder toy-encoder --out e2e.bin
"$ablate" train events --dataset events.jsonl --out events.bin
"$ablate" train russian --dataset russian.jsonl --epochs 40 --out russian.bin
"$ablate" train japanese --dataset japanese.jsonl --out japanese.bin

for resolver in fast.bin mars-tuned.bin neural.bin e2e.bin none+events:events.bin; do
    "$ablate" resolve english.txt --resolver "$resolver" --to jsonl >"$(basename "${resolver#*:}" .bin).expected.json"
done
"$ablate" resolve russian.txt --lang ru --resolver russian:model=russian.bin --to jsonl >russian.expected.json
"$ablate" resolve japanese.txt --lang ja --resolver japanese.bin --to jsonl >japanese.expected.json
"$ablate" --task task.toml --out output
