"""A tile of sums that stays in the processor's vector registers: POSITIONS by LANES floats.

Numba has no vector type, and its compiler does not find this layout by itself. LLVM splits these
vectors into whatever the processor has. Arrays are flat float32, and no index is checked.
"""

from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES, DEPTH = 16, 8
_FEATURES = config.CPU_FEATURES if config.CPU_NAME else binding.get_host_cpu_features().flatten()
POSITIONS = 12 if "+avx512f" in (_FEATURES or "") else 6
"""Enough to hide the delay of a multiplication, and few enough for the registers."""

_VECTOR, _INDEX = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
_SUMS = ir.ArrayType(_VECTOR, POSITIONS)


class _TileType(types.Type):
    pass


_TILE = _TileType("Tile")


@register_model(_TileType)
class _TileModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _SUMS)


@intrinsic
def new_tile(_: Any, bias: Any, at: Any) -> Any:
    """tile[p, c] = bias[at + c]."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        row = builder.load(_as_vector(builder, _address(context, builder, bias, *given)), align=4)
        return cgutils.pack_array(builder, [row] * POSITIONS)

    return _TILE(bias, types.intp), build


@intrinsic
def copy_block(_: Any, source: Any, at: Any, step: Any, target: Any, block: Any) -> Any:
    """target[block, p, d] = source[at + p·step + d], for d below DEPTH."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        step, start = given[2], builder.mul(given[4], given[4].type(POSITIONS * DEPTH))
        origin = _address(context, builder, source, *given[:2])
        goal = _address(context, builder, target, given[3], start)
        for p in range(POSITIONS):
            row = builder.gep(origin, [builder.mul(step, step.type(p))])
            values = builder.load(_as_vector(builder, row, 0, DEPTH), align=4)
            builder.store(values, _as_vector(builder, goal, p, DEPTH), align=4)

    return types.void(source, types.intp, types.intp, target, types.intp), build


@intrinsic
def add_products(_: Any, tile: Any, values: Any, block: Any, weights: Any, at: Any) -> Any:
    """tile[p, c] + Σ values[block, p, d] · weights[at + d·LANES + c], over d below DEPTH."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        rows = cgutils.unpack_tuple(builder, given[0])
        start = builder.mul(given[2], given[2].type(POSITIONS * DEPTH))
        inputs = _address(context, builder, values, given[1], start)
        panel = _address(context, builder, weights, *given[3:])
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        for d in range(DEPTH):
            factors = builder.load(_as_vector(builder, panel, d), align=4)
            for p in range(POSITIONS):
                value = builder.load(builder.gep(inputs, [_INDEX(p * DEPTH + d)]))
                one = builder.insert_element(_VECTOR(ir.Undefined), value, _INDEX(0))
                spread = builder.shuffle_vector(one, one, ir.VectorType(_INDEX, LANES)(None))
                rows[p] = builder.call(fused, [spread, factors, rows[p]])
        return cgutils.pack_array(builder, rows)

    return _TILE(tile, values, types.intp, weights, types.intp), build


@intrinsic
def keep_larger(_: Any, tile: Any, result: Any, at: Any, places: Any, first: Any) -> Any:
    """Raise result[at + places[first + p] + c] to tile[p, c]."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        sums, target, at, offsets, first = given
        start = _address(context, builder, result, target, at)
        own = _address(context, builder, places, offsets, first)
        for p, new in enumerate(cgutils.unpack_tuple(builder, sums)):
            place = builder.load(builder.gep(own, [_INDEX(p)]))
            pointer = _as_vector(builder, builder.gep(start, [place]))
            old = builder.load(pointer, align=4)
            larger = builder.select(builder.fcmp_ordered(">", new, old), new, old)
            builder.store(larger, pointer, align=4)

    return types.void(tile, result, types.intp, places, types.intp), build


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


def _as_vector(builder: Any, address: Any, number: int = 0, length: int = LANES) -> Any:
    start = builder.gep(address, [_INDEX(number * length)])
    return builder.bitcast(start, ir.VectorType(ir.FloatType(), length).as_pointer())
