#!/usr/bin/env bash
# Alice and Bob compute AES-128 as two processes joined by TLS, and Bob prints the ciphertext.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
alice=
trap 'if [[ $alice ]]; then kill "$alice" 2>/dev/null || true; fi; rm -rf "$scratch"' EXIT

quatrain build main.quat --backend yao -o "$scratch/aes.qc"
quatrain psk --quiet -o "$scratch/pair.key"

# Port 0 picks a free one, which Alice names in her first message. She learns no output.
mkfifo "$scratch/messages"
quatrain party "$scratch/aes.qc" --as alice --listen 127.0.0.1:0 --psk "$scratch/pair.key" --input alice.json \
    >/dev/null 2>"$scratch/messages" &
alice=$!
exec 3<"$scratch/messages"
read -r greeting <&3
echo "alice: $greeting" >&2
[[ $greeting == "listening on "* ]]

quatrain party "$scratch/aes.qc" --as bob --connect "${greeting##* }" --psk "$scratch/pair.key" --input bob.json --hex
cat <&3 >&2
wait "$alice"
alice=
