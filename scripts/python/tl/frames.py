"""Sheets and events as DataFrames. pandas is imported late, since filters and tl-mcp need none."""

from typing import TYPE_CHECKING

from .filters import Path, command, labelled_events, tables

if TYPE_CHECKING:
    import pandas

# With gaps, pandas would make floats of these, and round the times.
WHOLE_COLUMNS = ("uid", "parent", "start_ns", "dur_ns", "step")


def sheets(
    *inputs: Path, program: str | None = None, **options: object
) -> dict[str, "pandas.DataFrame"]:
    """The sheets that a program makes of the inputs, by name. The keywords are its options.

    Without a program, it is tl-perf for a trace; a saved report is read as it is.
    """
    import pandas

    if program:
        found = tables([command(program, inputs, options)])
    elif options.keys() - {"sheet"}:
        found = tables([command("perf", inputs, {"sheet": "*", **options})])
    else:
        found = tables([], inputs=inputs, sheet=options.get("sheet", "*"))
    return {name: pandas.DataFrame(rows, columns=titles) for name, (titles, rows) in found.items()}


def events(*inputs: Path, **options: object) -> "pandas.DataFrame":
    """A row for each event, with its labels, shapes and FLOPs. The keywords are tl-tree's."""
    import pandas

    records = list(labelled_events(inputs, options))
    frame = pandas.DataFrame(records)
    for name in frame.columns.intersection(WHOLE_COLUMNS):
        frame[name] = pandas.array([record.get(name) for record in records], dtype="Int64")
    return frame
