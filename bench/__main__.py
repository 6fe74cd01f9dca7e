"""Measures hexwave beside qemu-hexagon, native builds and OpenBLAS in one run. Prints a Markdown table."""

import argparse
import fnmatch
import tempfile
from dataclasses import astuple
from pathlib import Path

from bench import chart, peers
from scripts.tables.workloads import Workload, read_workloads


def compare(workload: Workload, gpu: str, work: Path) -> peers.Comparison | None:
    """None for a workload that has no peer."""
    if workload.items:
        return peers.beside_blas(workload, work) if workload.target else peers.beside_native(workload, gpu, work)
    if not workload.target:
        return peers.beside_qemu(workload, work)
    return peers.beside_host_floats(workload, work) if workload.header else None


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/compare", description=__doc__)
    parser.add_argument("--only", default="*", metavar="GLOB", help="the workloads to run")
    parser.add_argument("--target", default="gfx1250", help="for the GPU workloads")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draws the ratios, as .svg or .png")
    options = parser.parse_args()

    comparisons = []
    print("| workload | interpreted, ms | cold, ms | warm, ms | peer | peer, ms | cold | warm |")
    print("| --- | ---: | ---: | ---: | --- | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for workload in read_workloads():
            row = compare(workload, options.target, work) if fnmatch.fnmatchcase(workload.name, options.only) else None
            if not row:
                continue
            comparisons.append(row)
            times = " | ".join(f"{seconds * 1e3:.1f}" for seconds in astuple(row.seconds))
            ratios = f"{row.ratio(row.seconds.cold):.1f} | {row.ratio(row.seconds.warm):.1f} times as "
            ratios += "fast" if row.peer == "QEMU" else "long"
            print(f"| {row.name} | {times} | {row.peer} | {row.peer_seconds * 1e3:.1f} | {ratios} |", flush=True)
        print("\n| HVX intrinsics on the host | emulated, warm, ms | compiler | on the host, ms | ratio |")
        print("| --- | ---: | --- | ---: | --- |")
        for workload in read_workloads():
            uses_intrinsics = workload.macs and not (workload.items or workload.header)
            if uses_intrinsics and fnmatch.fnmatchcase(workload.name, options.only):
                for row in (peers.beside_intrinsics(workload, compiler, work) for compiler in ("gcc", peers.CLANG)):
                    times = f"{row.seconds.warm * 1e3:.1f} | {row.peer} | {row.peer_seconds * 1e3:.1f}"
                    print(f"| {row.name} | {times} | {row.ratio(row.seconds.warm):.1f} times as fast |", flush=True)
        print("\n| a trivial kernel | µs |\n| --- | ---: |")
        for name, seconds in peers.latencies(work).items():
            print(f"| {name} | {seconds * 1e6:.1f} |")
    if options.chart:
        chart.draw(comparisons, options.chart)


if __name__ == "__main__":
    main()
