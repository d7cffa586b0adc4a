"""Answers tl's simulator protocol, which tl-model(1) describes, with ROCm's Origami."""

import importlib
import itertools
import sys
from typing import Any, NamedTuple

USUAL_CLOCK_MHZ = 2200
L2_BYTES = 4 << 20
TILE_SIDES = (16, 32, 64, 128, 256)
TILE_DEPTHS = (16, 32, 64, 128, 256, 512)


class Chip(NamedTuple):
    architecture: str
    units: int
    local_memory_bytes: int
    fp8_type: str


CDNA3 = Chip("gfx942", 304, 64 << 10, "Float8_fnuz")
CDNA4 = Chip("gfx950", 256, 160 << 10, "Float8")
CHIPS = {
    "mi300": CDNA3, "mi325": CDNA3, "gfx942": CDNA3,
    "mi350": CDNA4, "mi355": CDNA4, "gfx950": CDNA4,
}
TYPES = {"fp64": "Double", "fp32": "Float", "fp16": "Half", "bf16": "BFloat16"}


def make_problem(origami: Any, sizes: list[int], element: Any) -> Any:
    problem = origami.problem_t()
    problem.batch = sizes[0]
    problem.size = origami.dim3_t(*sizes[1:])
    problem.a_transpose = origami.transpose_t.T
    problem.b_transpose = origami.transpose_t.N
    problem.a_dtype = problem.b_dtype = problem.mi_dtype = element
    problem.c_dtype = problem.d_dtype = element
    return problem


def make_tiles(origami: Any, instruction: Any) -> list[Any]:
    tiles = []
    for sides in itertools.product(TILE_SIDES, TILE_SIDES, TILE_DEPTHS):
        tile = origami.config_t()
        tile.mt = origami.dim3_t(*sides)
        tile.mi = instruction
        tile.occupancy = 1
        tiles.append(tile)
    return tiles


def answer(origami: Any, question: str) -> str:
    *sizes, precision, gpu, clock, units, _ = question.split("\t")
    chip = CHIPS.get(gpu.lower().removesuffix("-peak").removesuffix("x"))
    if chip is None:
        return f"! Origami models MI300X, MI325X, MI350X and MI355X, not {gpu}"
    type_name = chip.fp8_type if precision == "fp8" else TYPES.get(precision)
    if type_name is None:
        return f"Origami has no model for {precision}"
    element = getattr(origami.data_type_t, type_name)
    clock_mhz = USUAL_CLOCK_MHZ if clock == "-" else float(clock)
    hardware = origami.get_hardware_for_arch(
        getattr(origami.architecture_t, chip.architecture),
        chip.units, chip.local_memory_bytes, L2_BYTES, round(clock_mhz * 1000))
    if units != "-":
        hardware.N_CU = int(units)
    best = origami.select_config(
        make_problem(origami, [int(size) for size in sizes], element), hardware,
        make_tiles(origami, hardware.get_recommended_matrix_instruction(element)))
    return repr(best.latency / clock_mhz)


def main() -> None:
    try:
        origami = importlib.import_module("origami")
    except ImportError as error:
        cause = " ".join(str(error).split())
        print(f"! Origami cannot be loaded, so install rocm-origami for {sys.executable}: {cause}")
        return
    for line in sys.stdin:
        try:
            reply = answer(origami, line.rstrip("\n"))
        except (RuntimeError, TypeError, ValueError) as error:
            reply = "Origami: " + " ".join(str(error).split())
        print(reply, flush=True)


if __name__ == "__main__":
    main()
