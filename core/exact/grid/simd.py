"""Eight numbers at a time, in the processor's vector registers.

Numba vectorises only long plain loops, and a tile's are neither. The Python bodies here say what
each operation means; `install` teaches Numba the instruction for it. LLVM splits the eight lanes
over narrower registers where it has to.
"""

import operator
import threading
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper

LANES = 8

_installing = threading.Lock()

Reals: TypeAlias = NDArray[np.floating[Any]]
Lanes: TypeAlias = Floats
"""Can be combined by + − × / with lanes or a float, and have an `abs`."""


def load(array: Reals, at: int) -> Lanes:
    return array[at : at + LANES].astype(np.float64)


def store(array: Reals, at: int, lanes: Lanes) -> None:
    array[at : at + LANES] = lanes


def fetch(array: NDArray[Any], at: int) -> None:
    """Ask for a line of memory that will be needed soon."""


def choose(bits: int, if_set: Lanes, if_clear: Lanes) -> Lanes:
    """Lane `i` follows bit `i`."""
    return np.where(bits >> np.arange(LANES) & 1, if_set, if_clear)


def above(a: Lanes, b: Lanes | float) -> int:
    """Bit `i` is set if lane `i` of `a` is above that of `b`."""
    return int(np.packbits(a > b, bitorder="little")[0])


def where_above(a: Lanes, b: Lanes | float, if_so: Lanes, if_not: Lanes) -> Lanes:
    return np.where(a > b, if_so, if_not)


def maximum(a: Lanes | float, b: Lanes | float) -> Lanes:
    return np.maximum(a, b)


def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.minimum(a, b)


def top(lanes: Lanes) -> float:
    return float(lanes.max())


@helper
def filled(value: float) -> Lanes:
    return maximum(value, value)


def aligned(*lengths: int) -> list[Floats]:
    """Arrays that begin on cache lines, if their `lengths` are whole lanes.

    They share one allocation, which the system can then supply in a few large pages.
    """
    spare = np.empty(sum(lengths) + LANES)
    ends = list(accumulate(lengths, initial=-spare.ctypes.data // spare.itemsize % LANES))
    return [spare[begin:end] for begin, end in pairwise(ends)]


def install() -> None:
    """Call this before any kernel that uses lanes.

    That must be a `compiled_kernel`, since Python would not fuse multiplications with additions.
    """
    with _installing:
        _install()


@cache
def _install() -> None:
    from llvmlite import ir
    from numba import extending, types
    from numba.core import cgutils

    def vector_of(element: Any) -> Any:
        return ir.VectorType(element, LANES)

    i32, vector = ir.IntType(32), vector_of(ir.DoubleType())
    lanes_type = type("LanesType", (types.Type,), {"__reduce__": lambda _: (str, ("lanes",))})
    lanes = lanes_type("lanes")
    extending.register_model(lanes_type)(
        lambda manager, kind: extending.models.PrimitiveModel(manager, kind, vector)
    )

    def teach(function: Any, returns: Any, emit: Callable[..., Any], *forms: Any) -> None:
        """`emit` gets the builder and the arguments: arrays as pointers, floats as lanes."""

        def accept(*given: Any) -> Any:
            return returns if any(all(map(isinstance, given, form)) for form in forms) else None

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def prepared(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Float):
                    first = builder.insert_element(vector(None), value, i32(0))
                    return builder.shuffle_vector(first, first, vector_of(i32)(None))
                return value

            return emit(builder, *map(prepared, signature.args, values))

        typers = (
            lambda a: accept(a),
            lambda a, b: accept(a, b),
            lambda a, b, c: accept(a, b, c),
            lambda a, b, c, d: accept(a, b, c, d),
        )
        extending.type_callable(function)(lambda _: typers[len(forms[0]) - 1])
        for form in forms:
            extending.lower_builtin(function, *form)(lower)

    def address(b: Any, array: Any, at: Any) -> Any:
        return b.bitcast(b.gep(array, [at]), vector_of(array.type.pointee).as_pointer())

    def emit_load(b: Any, array: Any, at: Any) -> Any:
        return b.fpext(b.load(address(b, array, at), align=4), vector)

    def emit_store(b: Any, array: Any, at: Any, x: Any) -> None:
        b.store(b.fptrunc(x, vector_of(array.type.pointee)), address(b, array, at), align=4)

    def emit_fetch(b: Any, array: Any, at: Any) -> None:
        line = b.bitcast(b.gep(array, [at]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [line.type, i32, i32, i32])
        prefetch = cgutils.get_or_insert_function(b.module, kind, "llvm.prefetch.p0")
        b.call(prefetch, [line, i32(0), i32(2), i32(1)])  # for reading, soon, as data

    def emit_choose(b: Any, bits: Any, if_set: Any, if_clear: Any) -> Any:
        flags = b.bitcast(b.trunc(bits, ir.IntType(LANES)), vector_of(ir.IntType(1)))
        return b.select(flags, if_set, if_clear)

    def emit_above(b: Any, x: Any, y: Any) -> Any:
        return b.zext(b.bitcast(b.fcmp_ordered(">", x, y), ir.IntType(LANES)), ir.IntType(64))

    def emit_where_above(b: Any, x: Any, y: Any, if_so: Any, if_not: Any) -> Any:
        return b.select(b.fcmp_ordered(">", x, y), if_so, if_not)

    def emit_maximum(b: Any, x: Any, y: Any) -> Any:
        return emit_where_above(b, x, y, x, y)

    def emit_abs(b: Any, x: Any) -> Any:
        kind = ir.FunctionType(vector, [vector])
        return b.call(cgutils.get_or_insert_function(b.module, kind, f"llvm.fabs.v{LANES}f64"), [x])

    def emit_top(b: Any, x: Any) -> Any:
        for step in (4, 2, 1):
            swapped = vector_of(i32)([lane ^ step for lane in range(LANES)])
            x = emit_maximum(b, x, b.shuffle_vector(x, x, swapped))
        return b.extract_element(x, i32(0))

    array, index, number = types.Array, types.Integer, types.Float
    pairs = (lanes_type, lanes_type), (lanes_type, number), (number, lanes_type)
    fused = ("contract",)
    teach(operator.add, lanes, lambda b, x, y: b.fadd(x, y, flags=fused), *pairs)
    teach(operator.sub, lanes, lambda b, x, y: b.fsub(x, y, flags=fused), *pairs)
    teach(operator.mul, lanes, lambda b, x, y: b.fmul(x, y, flags=fused), *pairs)
    teach(operator.truediv, lanes, lambda b, x, y: b.fdiv(x, y), *pairs)
    teach(where_above, lanes, emit_where_above, *((*p, lanes_type, lanes_type) for p in pairs))
    teach(maximum, lanes, emit_maximum, *pairs, (number, number))
    teach(minimum, lanes, lambda b, x, y: emit_where_above(b, y, x, x, y), *pairs)
    teach(abs, lanes, emit_abs, (lanes_type,))
    teach(top, types.float64, emit_top, (lanes_type,))
    teach(above, types.int64, emit_above, *pairs)
    teach(choose, lanes, emit_choose, (index, lanes_type, lanes_type))
    teach(load, lanes, emit_load, (array, index))
    teach(fetch, types.none, emit_fetch, (array, index))
    teach(store, types.none, emit_store, (array, index, lanes_type))
