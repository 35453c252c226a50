"""Times `quatrain run` on a million rows of CSV and of Parquet, beside Arrow alone on the same files.

    python bench/tables.py [ROWS]

One program sums a column, and another gives all rows back, which `--output` writes in the format that was read. The
peer parses the same columns into the same types, and sums or writes them. It checks no range, and runs no program.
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
    "with text": "code: text<16>, day: date, region: Region, spend: decimal<7, 2>",
    "with wide text": "email: text<64>, day: date, region: Region, spend: decimal<7, 2>",
}
SOURCE = """party shop;
enum Region {{ north, east, south, west }}
struct Sale {{ {fields} }}
fn main(sales: [Sale; {rows}] from shop) -> decimal to shop {{ sum([sale.spend for sale in sales]) }}
fn copy(sales: [Sale; {rows}] from shop) -> [Sale; {rows}] to shop {{ sales }}
"""
WRITE = """
import sys, numpy, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv, pyarrow.parquet
folder, rows, *names = sys.argv[1:]
rows, draw = int(rows), numpy.random.default_rng(0).integers
customers = pa.array(draw(10**7, size=rows))
table = pa.table({
    "customer": customers,
    "code": pc.binary_join_element_wise(customers.cast("string"), "mail.org", "@"),
    "email": pc.binary_join_element_wise("firstname.lastname", customers.cast("string"), "@mail.example.org", ""),
    "day": pa.array(draw(20000, 21000, rows, "i4")).cast("date32"),
    "region": pa.array(["north", "east", "south", "west"]).take(draw(4, size=rows)),
    "spend": pa.array(draw(10**6, size=rows) / 100).cast(pa.decimal128(7, 2)),
}).select(names)
pa.csv.write_csv(table, f"{folder}/sales.csv")
pa.parquet.write_table(table, f"{folder}/sales.parquet")
"""
PEER = """
import sys, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv, pyarrow.parquet
file, *copies = sys.argv[1:]
types = {"customer": pa.uint32(), "day": pa.date32(), "spend": pa.decimal128(7, 2)}
options = pa.csv.ConvertOptions(column_types=types)
is_csv = file.endswith("csv")
table = pa.csv.read_csv(file, convert_options=options) if is_csv else pa.parquet.read_table(file)
for copy in copies:
    (pa.csv.write_csv if is_csv else pa.parquet.write_table)(table, copy)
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
    print("| Rows | File | Read | A wrong length | Arrow alone | Read and written | Arrow alone |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, fields in FIELDS.items():
            output_of(sys.executable, "-c", WRITE, folder, str(rows), fields.split(":")[0], "day", "region", "spend")
            for source, length in (("right", rows), ("wrong", rows + 1)):
                (folder / f"{source}.quat").write_text(SOURCE.format(fields=fields, rows=length))
            for file in (folder / "sales.csv", folder / "sales.parquet"):
                run, copy = (*QUATRAIN, "run", "--set", f"sales=@{file}"), file.with_stem("copy")
                read, result = measured(*run, folder / "right.quat", "--entry", "main")
                refusal, _ = measured(*run, folder / "wrong.quat", "--entry", "main", status=1)
                written, _ = measured(*run, folder / "right.quat", "--entry", "copy", "--output", f"result={copy}")
                peer_read, total = measured(sys.executable, "-c", PEER, file)
                peer_written, copied = measured(sys.executable, "-c", PEER, copy, file.with_stem("again"))
                assert float(result.split('"')[3]) == float(total) == float(copied), (result, total, copied)
                figures = " | ".join([read, refusal, peer_read, written, peer_written])
                print(f"| {kind} | {file.suffix} | {figures} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10**6)
