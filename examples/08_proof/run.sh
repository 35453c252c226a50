#!/usr/bin/env bash
# The three roles of a proof, each with only its own files.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
proof=(--proof "$scratch/proof.json" --public "$scratch/public.json")

# Once for the program, by someone whom verifiers trust.
quatrain setup main.quat --proving-key "$scratch/p.zkey" --verifying-key "$scratch/vk.json"

# The holder prints the outputs.
quatrain prove main.quat --proving-key "$scratch/p.zkey" --input holder.json "${proof[@]}"

# A verifier must say what it wants proved: a proof for the year 3000 is valid too.
quatrain verify --verifying-key "$scratch/vk.json" "${proof[@]}" --program main.quat --expect year=2026 >&2
