"""Times `quatrain run` on a million rows of CSV and of Parquet, beside Arrow alone on the same files.

    python bench/tables.py [ROWS]

The peer parses the same columns into the same types, checks no range, and runs no program.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import QUATRAIN, output_of

FIELDS = {
    "numbers": "customer: u32, day: date, region: Region, spend: decimal<7, 2>",
    "with text": "email: text<16>, day: date, region: Region, spend: decimal<7, 2>",
}
SOURCE = """party shop;
enum Region {{ north, east, south, west }}
struct Sale {{ {fields} }}
fn main(sales: [Sale; {rows}] from shop) -> decimal to shop {{ sum([sale.spend for sale in sales]) }}
"""
WRITE = """
import sys, numpy, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv, pyarrow.parquet
folder, rows, draw = sys.argv[1], int(sys.argv[2]), numpy.random.default_rng(0).integers
customers = pa.array(draw(10**7, size=rows))
table = pa.table({
    "customer": customers,
    "email": pc.binary_join_element_wise(customers.cast("string"), "mail.org", "@"),
    "day": pa.array(draw(20000, 21000, rows, "i4")).cast("date32"),
    "region": pa.array(["north", "east", "south", "west"]).take(draw(4, size=rows)),
    "spend": pa.array(draw(10**6, size=rows) / 100).cast(pa.decimal128(7, 2)),
})
pa.csv.write_csv(table, f"{folder}/sales.csv")
pa.parquet.write_table(table, f"{folder}/sales.parquet")
"""
PEER = """
import sys, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv, pyarrow.parquet
file, *names = sys.argv[1:]
types = {"customer": pa.uint32(), "day": pa.date32(), "spend": pa.decimal128(7, 2)}
options = pa.csv.ConvertOptions(column_types=types, include_columns=names)
is_csv = file.endswith("csv")
table = pa.csv.read_csv(file, convert_options=options) if is_csv else pa.parquet.read_table(file, columns=names)
print(pc.sum(table["spend"]))
"""


def measured(*command: str | Path, status: int = 0) -> tuple[str, str]:
    """The best of three runs, and what it printed."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            assert process.stdout
            printed = process.stdout.read()
            _, ending, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(ending) != status:
            sys.exit(printed)
        runs.append((time.perf_counter() - start, usage.ru_maxrss * 1024))
    seconds, memory = min(runs)
    return f"{seconds:.2f} s, {memory / 1e6:.0f} MB", printed


def main(rows: int) -> None:
    print("| Rows | File | `quatrain run` | A wrong length | Arrow alone |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(sys.executable, "-c", WRITE, folder, str(rows))
        for kind, fields in FIELDS.items():
            for source, length in (("right", rows), ("wrong", rows + 1)):
                (folder / f"{source}.quat").write_text(SOURCE.format(fields=fields, rows=length))
            for file in (folder / "sales.csv", folder / "sales.parquet"):
                ours, result = measured(*QUATRAIN, "run", folder / "right.quat", "--set", f"sales=@{file}")
                refusal, _ = measured(*QUATRAIN, "run", folder / "wrong.quat", "--set", f"sales=@{file}", status=1)
                peer, total = measured(sys.executable, "-c", PEER, file, fields.split(":")[0], "day", "region", "spend")
                assert float(result.split('"')[3]) == float(total), (result, total)
                print(f"| {kind} | {file.suffix} | {ours} | {refusal} | {peer} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10**6)
