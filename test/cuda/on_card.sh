#!/usr/bin/env bash
# Checks and times every kernel on this machine's GPU, and runs whole protocols there. It needs only NVIDIA's driver,
# compute-sanitizer, and the folder build/packed that pack.py has made.
#
#   test/cuda/on_card.sh [--only PATTERN] [--seconds N] [FOLDER [HALVINGS]]
#
# Each step is a process with its own time limit, and the small ones come first. --only takes the steps whose names
# match, such as 'bn254_g1|^protocol'. None goes on past N seconds from the start, which are 540 by default.
#
# FOLDER, by default build/card, gets each result as it comes: steps.txt, compare.txt, sanitizer.txt and
# benchmarks.json. The largest benchmarks take about 32 GB of the host's memory and of the GPU's, and each halving
# halves that.
set -uo pipefail
only=. seconds=540
while [[ ${1:-} == --* ]]; do
  case $1 in
  --only) only=${2:?} ;;
  --seconds) seconds=${2:?} ;;
  *) sed -n '2,12s/^# \?//p' "$0" >&2; exit 2 ;;
  esac
  shift 2
done
root=$(cd "$(dirname "$0")/../.." && pwd)
readonly root packed=$root/build/packed results=${1:-$root/build/card} halvings=${2:-0}
readonly check=$packed/cuda_check lines=$results/.lines
export PATH="$PATH:/usr/local/cuda/bin"
[[ -x $check ]] || { echo "test/cuda/pack.py has not made $packed" >&2; exit 2; }
mkdir -p "$results" || exit
rm -f "$results"/{steps,compare,sanitizer}.txt
: >"$lines"
trap 'rm "$lines"' EXIT

note() { printf '%s (at %d s)\n' "$*" $SECONDS | tee -a "$results/steps.txt" >&2; }

# step NAME SECONDS COMMAND...
step() {
  local name=$1 limit=$2 left=$((seconds - SECONDS))
  [[ $name =~ $only ]] || return 0
  ((left > 0)) || { note "FAILED: $name: no time is left"; return; }
  if timeout --kill-after 5 $((limit < left ? limit : left)) "${@:3}"; then
    note "passed: $name"
  else
    note "FAILED: $name: status $?"
  fi
}

# Passes on each whole line of JSON, so that the file is valid whenever a step ends or is killed.
record() {
  local line
  while IFS= read -r line; do
    echo "$line" >>"$lines"
    write_benchmarks
  done
}

write_benchmarks() {
  printf '{%s, "benchmarks": [\n%s\n]}\n' "$card" "$(sed '$!s/$/,/' "$lines")" >"$results/.benchmarks"
  mv "$results/.benchmarks" "$results/benchmarks.json"
}

sanitize() {
  step "$1 $2" 90 compute-sanitizer --error-exitcode 1 --tool "$1" "$check" small "$2" | sed -u "s/^/$1 $2: /"
}

card=$("$check" card) || exit
write_benchmarks
mapfile -t images < <("$check" images)
mapfile -t subjects < <("$check" subjects)

for image in "${images[@]}"; do
  step "compare $image" 20 "$check" compare "$image" >>"$results/compare.txt"
done
step "module" 20 "$check" module >>"$results/compare.txt"

# Every group has the same accesses, so one curve serves for the slow tools.
for image in "${images[@]}"; do
  sanitize memcheck "$image" &
  [[ $image =~ ^(bn254_fr|bn254_g1|lanes|ring)$ ]] || continue
  for tool in initcheck racecheck synccheck; do
    sanitize $tool "$image" &
  done
done >>"$results/sanitizer.txt"
wait

for program in "$packed"/*.qc; do
  for device in cuda cpu auto; do
    step "protocol $(basename "$program" .qc) $device" 40 \
      env LD_LIBRARY_PATH="$packed:${LD_LIBRARY_PATH:-}" "$packed/cuda_protocols" "${program%.qc}" $device | record
  done
done

for image in "${images[@]}"; do
  step "large $image" 40 "$check" large "$image" >>"$results/compare.txt"
done
for subject in "${subjects[@]}"; do
  step "bench $subject" 120 "$check" bench "$subject" "$halvings" | record
done

grep -sv ': equal$' "$results/compare.txt" >&2
grep -sq '^passed\|^FAILED' "$results/steps.txt" || note "FAILED: no step matches $only"
! grep '^FAILED' "$results/steps.txt" >&2
