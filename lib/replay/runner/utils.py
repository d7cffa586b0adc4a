# From the arguments that a profiler recorded to a call of a PyTorch op.
#
# A trace has no argument names and no overload: those come from the schemas of the PyTorch that is
# installed. The result is a replay_ir, which lists the positional and the keyword arguments.

import re
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple

import torch

Entry = Dict[str, Any]

DTYPES = {
    "float": "float32",
    "double": "float64",
    "c10::Half": "float16",
    "c10::BFloat16": "bfloat16",
    "long int": "int64",
    "long": "int64",
    "int": "int32",
    "short int": "int16",
    "short": "int16",
    "signed char": "int8",
    "unsigned char": "uint8",
    "short unsigned int": "uint16",
    "unsigned int": "uint32",
    "long unsigned int": "uint64",
    "bool": "bool",
    "c10::complex<c10::Half>": "complex32",
    "c10::complex<float>": "complex64",
    "c10::complex<double>": "complex128",
    "c10::Float8_e4m3fn": "float8_e4m3fn",
    "c10::Float8_e5m2": "float8_e5m2",
    "c10::Float8_e4m3fnuz": "float8_e4m3fnuz",
    "c10::Float8_e5m2fnuz": "float8_e5m2fnuz",
    "c10::Float8_e8m0fnu": "float8_e8m0fnu",
}

# The Python types that each numeric type of a schema accepts.
NUMBER_TYPES: Dict[str, Tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "SymInt": (int,),
    "float": (int, float),
    "number": (bool, int, float),
}

# Arguments that the op only writes.
UNFILLED = {("aten::fill_", "self"), ("aten::copy_", "self")}

COLLECTIVES = ("c10d::", "_c10d_functional::", "c10d_functional::", "record_param_comms", "nccl:")


class Skip(Exception):
    """An op that cannot be replayed: the kind of reason, and the particulars."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


class Misfit(Exception):
    """A recorded argument does not suit one schema's type."""


class Unrecorded(Misfit):
    """The schema needs a value that profilers do not record."""


class Recorded(NamedTuple):
    type: str
    dims: List[Any]
    strides: Optional[List[Any]]
    text: str


def recorded_arguments(entry: Entry) -> List[Recorded]:
    types = entry["Input type"]
    arrays = (
        types,
        entry["Input Dims"],
        entry.get("Input Strides") or [None] * len(types),
        entry.get("Concrete Inputs") or [""] * len(types),
    )
    if any(len(array) != len(types) for array in arrays):
        raise Skip("damaged entry", "its arrays differ in length")
    return [Recorded(*argument) for argument in zip(*arrays)]


def parse_number(text: str, wanted: str) -> Any:
    text = text.strip()
    try:
        if text.lower() in ("true", "false"):
            value: Any = text.lower() == "true"
        else:
            value = int(text) if re.fullmatch(r"-?\d+", text) else float(text)
    except ValueError:
        raise Misfit() from None
    if type(value) not in NUMBER_TYPES.get(wanted, ()):
        raise Misfit()
    return float(value) if wanted == "float" else value


def tensor_value(dims: List[int], strides: Optional[List[int]], dtype: str) -> Entry:
    usable = strides is not None and len(strides) == len(dims)
    return {"shape": dims, "dtype": dtype, "strides": strides if usable else None, "init": "normal"}


def tensor_list_value(given: Recorded, dtype: str) -> List[Entry]:
    if not given.dims:
        raise Unrecorded("the shapes of a tensor list")
    strides = given.strides or [None] * len(given.dims)
    return [
        dict(tensor_value(shape, steps, dtype), dtype_is_guess=True)
        for shape, steps in zip(given.dims, strides)
    ]


def convert(argument: Any, given: Recorded, list_dtype: str) -> Any:
    """The value of a schema's argument, as a replay_ir holds it."""
    wanted = str(argument.type)
    optional = wanted.startswith("Optional[")
    wanted = wanted[len("Optional["):-1] if optional else wanted
    item = wanted[len("List["):-1] if wanted.startswith("List[") else None
    if wanted == "Tensor" and given.type in DTYPES:
        return tensor_value(given.dims, given.strides, given.type)
    if item == "Tensor" and given.type == "TensorList":
        return tensor_list_value(given, list_dtype)
    if given.text and given.type == "Scalar":
        return parse_number(given.text, wanted)
    if given.text and given.type == "ScalarList" and item:
        return [parse_number(part, item) for part in given.text.strip("[]").split(",") if part]
    if not suits_unrecorded(given.type, wanted, item):
        raise Misfit()
    if optional and not given.type:
        return None
    if argument.has_default_value():
        return argument.default_value
    if optional or wanted == "Tensor":
        return None
    raise Unrecorded(f"the value of {argument.name}")


def suits_unrecorded(recorded_type: str, wanted: str, item: Optional[str]) -> bool:
    """Old profilers give the type of a number or a list of numbers, but not its value."""
    if recorded_type in ("Scalar", "Int", "Double", "Bool"):
        return wanted in NUMBER_TYPES
    if recorded_type in ("ScalarList", "GenericList"):
        return item is not None
    return not recorded_type


def fit(name: str, schema: Any, recorded: List[Recorded]) -> Entry:
    list_dtype = next((given.type for given in recorded if given.type in DTYPES), "float")
    ir: Entry = {"overload": schema.overload_name, "list_pos_args": [], "list_kwargs": []}
    for argument, given in zip(schema.arguments, recorded):
        value = convert(argument, given, list_dtype)
        if (name, argument.name) in UNFILLED and isinstance(value, dict):
            value["init"] = None
        ir["list_kwargs" if argument.kwarg_only else "list_pos_args"].append(
            {"arg_name": argument.name, "arg_type": str(argument.type), "value": value}
        )
    return ir


def schemas_of(name: str) -> List[Any]:
    if name.startswith(COLLECTIVES):
        raise Skip("collective", "it needs a process group")
    valid = re.fullmatch(r"[A-Za-z_]\w*::\w+", name, re.ASCII)
    schemas: List[Any] = torch._C._jit_get_schemas_for_operator(name) if valid else []
    if not schemas:
        raise Skip("no schema", "an autograd node, a Triton kernel, or an op of an extension "
                                "that is not loaded (--import MODULE)")
    return schemas


def resolve(entry: Entry) -> Entry:
    """The replay_ir of the first schema that the recorded arguments fit."""
    name = entry["op_name"]
    schemas = schemas_of(name)
    recorded = recorded_arguments(entry)
    count = len(recorded)
    exact = [schema for schema in schemas if len(schema.arguments) == count]
    # A later PyTorch may have appended arguments that have defaults.
    longer = [
        schema for schema in schemas
        if len(schema.arguments) > count
        and all(argument.has_default_value() for argument in schema.arguments[count:])
    ]
    if not exact and not longer:
        raise Skip("schema changed", f"no overload in this PyTorch takes {count} arguments")
    failure = Skip("no overload fits", "the recorded types suit none in this PyTorch")
    for schema in exact + longer:
        try:
            return fit(name, schema, recorded)
        except Unrecorded as missing:
            failure = Skip("not recorded", f"the trace lacks {missing}")
        except Misfit:
            pass
    raise failure


def make_tensor(spec: Entry, device: str) -> Any:
    """A view of a flat buffer, since a broadcast tensor cannot be filled in place."""
    dtype = getattr(torch, DTYPES.get(spec["dtype"], ""), None)
    if dtype is None:
        raise Skip("unknown dtype", f"this PyTorch has no {spec['dtype']}")
    shape = spec["shape"]
    strides = spec.get("strides") or torch.empty(shape, device="meta").stride()
    size = 0 if 0 in shape else 1 + sum((n - 1) * step for n, step in zip(shape, strides))
    if not spec.get("init"):
        buffer = torch.empty(size, dtype=dtype, device=device)
    elif not dtype.is_floating_point and not dtype.is_complex:
        buffer = torch.zeros(size, dtype=dtype, device=device)  # always a valid index
    elif "Float8" in spec["dtype"]:
        buffer = torch.randn(size, device=device).to(dtype)
    else:
        buffer = torch.randn(size, dtype=dtype, device=device)
    return buffer.as_strided(shape, strides)


def is_python_number(spec: Entry) -> bool:
    """The 2 of x * 2 is recorded as a tensor without dimensions, and lives on the host."""
    return not spec["shape"] and DTYPES.get(spec["dtype"]) in ("float64", "int64")


def make_value(argument: Entry, device: str, is_first: bool) -> Any:
    value = argument["value"]
    if isinstance(value, dict):
        return make_tensor(value, "cpu" if not is_first and is_python_number(value) else device)
    if isinstance(value, list):
        return [make_tensor(item, device) if isinstance(item, dict) else item for item in value]
    if value is None and "Device" in argument["arg_type"]:
        return torch.device(device)
    return value


def bind(name: str, ir: Entry, device: str) -> Callable[[], Any]:
    """Builds the arguments once, and returns the call."""
    overloads = [schema.overload_name for schema in schemas_of(name)]
    namespace, op_name = name.split("::")
    op = getattr(getattr(torch.ops, namespace), op_name)
    if ir.get("overload") in overloads:
        op = getattr(op, ir["overload"] or "default")
    args = [make_value(arg, device, i == 0) for i, arg in enumerate(ir["list_pos_args"])]
    kwargs = {arg["arg_name"]: make_value(arg, device, False) for arg in ir["list_kwargs"]}
    return lambda: op(*args, **kwargs)
