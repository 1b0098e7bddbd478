"""Writes the benchmark results into docs/performance.md."""

import re
from collections.abc import Iterable, Mapping, Sequence

from . import ROOT

PAGE = ROOT / "docs/performance.md"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def format_row(cells: Iterable[object]) -> str:
        return "| " + " | ".join(map(format_cell, cells)) + " |\n"

    return format_row(header) + format_row(["---"] + ["--:"] * (len(header) - 1)) + "".join(map(format_row, rows))


def format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if value < 100 else f"{value:,.0f}"
    return "" if value is None else str(value)


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 2 else f"{ratio:.1f}x"


def publish_section(section: str, text: str) -> None:
    """Replaces the text between the two markers of `section`."""
    section_pattern = re.compile(f"(<!-- {section} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, count = section_pattern.subn(lambda match: match[1] + text + match[2], PAGE.read_text())
    assert count == 1, f"{PAGE} has no marker for section {section}"
    PAGE.write_text(page)


def draw_chart(ratios: Mapping[str, Mapping[str, float]]) -> None:
    """Draws the speedup over the Scala UDF. `ratios` is keyed by query shape, then by workload."""
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.family": "sans-serif"})
    figure, panels = plt.subplots(1, len(ratios), figsize=(10, 3.2), sharey=True, layout="constrained")
    for panel, (query_shape, by_workload) in zip(panels, ratios.items(), strict=True):
        bars = panel.barh(list(by_workload), list(by_workload.values()), color="#3d6fb4")
        panel.bar_label(bars, fmt=format_ratio, padding=3)
        panel.axvline(1, color="#555", linewidth=1)
        panel.set(title=query_shape, xlim=(0, 1.2 * max(by_workload.values())))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.supxlabel("Whole-query speed against the fastest Scala UDF, which is the line at 1", fontsize="medium")
    figure.savefig(ROOT / "docs/performance.svg", metadata={"Date": None, "Creator": None})
