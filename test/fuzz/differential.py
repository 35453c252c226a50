"""Compares the back ends with the interpreter on generated programs, and each value with its inferred range.

Prints each program that shows a fault, shrunk, and then a table of what ran.
"""

import argparse
import gc
import json
import os
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import quatrain
from isolation import outcomes
from shrinking import shrink
from trials import BACKENDS, trial_of, turn_of

_CHUNK = 500
_COLUMNS = ("invalid", "valid", "default", "-O0", "real", "failing", "mixed", "probed", "spread", "faults", "seconds")


def shrunk(trial, fault):
    def outcome_of(text):
        (outcome,) = outcomes([trial.seed], lambda _: replace(trial, text=text))
        return outcome

    text = shrink(trial.text, lambda candidate: outcome_of(candidate).fault == fault)
    return f"{text}{outcome_of(text).report or fault}"


def run_chunk(seeds, backends, is_large, shrinks):
    trial_for = partial(trial_of, backends=backends, is_large=is_large)
    counts, faults = defaultdict(Counter), {}
    for outcome in outcomes(seeds, trial_for):
        counts[turn_of(outcome.seed, backends)[0]].update(outcome.done, seconds=outcome.seconds)
        if outcome.fault:
            trial = trial_for(outcome.seed)
            counts[trial.backend]["faults"] += 1
            faults[outcome.seed] = f"{trial.backend}: {outcome.fault}"
            print(f"// seed {trial.seed}, {faults[trial.seed]}", flush=True)
            if shrinks:
                print(f"// {trial.settings}\n{shrunk(trial, outcome.fault)}", flush=True)
    return {"counts": counts, "faults": faults}


def print_table(chunks):
    totals = defaultdict(Counter)
    for backend, counts in (pair for chunk in chunks for pair in chunk["counts"].items()):
        totals[backend].update(counts)
        totals["all"].update(counts)
    print(" " * 8 + "".join(f"{column:>9}" for column in _COLUMNS))
    for backend in filter(totals.__contains__, (*BACKENDS, "all")):
        print(f"{backend:8}" + "".join(f"{totals[backend][column]:9.0f}" for column in _COLUMNS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("backends", nargs="*", help="taken in turn; all of them by default")
    parser.add_argument("--journal", type=Path, help="a folder for each chunk's results, from which a run resumes")
    parser.add_argument("--large", action="store_true", help="longer arrays, loops and numbers")
    parser.add_argument("--no-shrink", action="store_true")
    given = parser.parse_args()
    if unknown := set(given.backends) - set(BACKENDS):
        parser.error(f"there is no back end {min(unknown)}")

    os.environ["QUATRAIN_VERIFY_PASSES"] = "1"
    # Each child then starts with the parser and the compiler loaded.
    quatrain.compile("fn main() -> bool to all { true }")
    gc.freeze()
    gc.set_threshold(20_000)
    chunks, end = [], given.first_seed + given.count
    for first in range(given.first_seed, end, _CHUNK):
        seeds = range(first, min(first + _CHUNK, end))
        name = "-".join([str(first), str(seeds[-1]), *given.backends, *["large"] * given.large])
        page = given.journal and given.journal / f"{name}.json"
        if page and page.exists():
            chunks.append(json.loads(page.read_text()))
            continue
        chunks.append(run_chunk(seeds, given.backends, given.large, not given.no_shrink))
        if page:
            page.parent.mkdir(parents=True, exist_ok=True)
            quatrain.files.write_file(page, json.dumps(chunks[-1]).encode())
    print_table(chunks)
    return int(any(chunk["faults"] for chunk in chunks))


if __name__ == "__main__":
    sys.exit(main())
