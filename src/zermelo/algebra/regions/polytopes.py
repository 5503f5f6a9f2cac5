"""Integrate over any region of the unit cube, from its vertices. All arithmetic is on whole numbers and fractions.

The vertices come from cutting with one plane at a time (the double description method). A face is then the union of
the pyramids from one of its vertices to each of its facets that lacks that vertex. Each face is measured only once, so
a cube of `n` dimensions takes `2**n` faces, and not `n!` simplices.
"""

import math
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from flint import fmpq, fmpz_mat

from zermelo.algebra.regions.forms import EMPTY, Form, Integrals, Region, TooIntricate

Vertex = tuple[int, ...]  # (w, w * x1, w * x2, ...), in lowest terms and with w positive
Polytope = dict[Vertex, int]  # for each vertex, a bit for each bounding plane that it lies on

_MOST_VERTICES = 1_100
_MOST_DIMENSIONS = 20
_REMEMBERED = 1 << 14

_measured: dict[tuple[Vertex, ...], Integrals] = {}  # by `_shape`


def over_polytope(region: Region, size: int, form: Form) -> Integrals:
    """The integrals of a form, which may be empty, over a region with `size` coordinates."""
    if not (polytope := _lifted(_polytope(region), size)):
        return EMPTY
    values = [sum(map(mul, form, vertex)) for vertex in polytope]
    if (shape := _shape(polytope, values)) not in _measured:
        if len(_measured) > _REMEMBERED:
            _measured.clear()
        _measured[shape] = found = _Faces(polytope, values).integrals()
        return found
    return _measured[shape]


def _shape(polytope: Polytope, values: list[int]) -> tuple[Vertex, ...]:
    """The vertices with a form's values, and with the axes put in an order that most orders of the same draws share."""
    weights, *axes = zip(*polytope, strict=True)
    axes.sort(key=lambda axis: sorted(zip(axis, weights, strict=True)))
    return tuple(sorted(zip(weights, values, *axes, strict=True)))


@lru_cache(maxsize=1 << 12)
def _polytope(region: Region) -> Polytope:
    """The vertices, with only as many coordinates as the forms mention. A region with no volume has none."""
    return _cut(_lifted(_polytope(region[:-1]), len(region[-1]) - 1), region[-1]) if region else {(1,): 0}


def _lifted(polytope: Polytope, size: int) -> Polytope:
    """The polytope with at least `size` coordinates, of which the new ones run from 0 to 1."""
    while polytope and len(next(iter(polytope))) <= size:
        if 2 * len(polytope) > _MOST_VERTICES or size > _MOST_DIMENSIONS:
            raise TooIntricate
        plane = 1 << max(polytope.values()).bit_length()
        polytope = {
            (*vertex, end * vertex[0]): on | plane << end for vertex, on in polytope.items() for end in range(2)
        }
    return polytope


def _cut(polytope: Polytope, form: Form) -> Polytope:
    """The part of a polytope on which a form is positive."""
    heights = [(sum(map(mul, form, vertex)), vertex, on) for vertex, on in polytope.items()]
    above, below = [each for each in heights if each[0] > 0], [each for each in heights if each[0] < 0]
    if not above or not below:
        return polytope if above else {}
    plane, size = 1 << max(polytope.values()).bit_length(), len(above[0][1]) - 1
    kept = {vertex: on if height else on | plane for height, vertex, on in heights if height >= 0}
    for rise, top, on_top in above:
        for fall, bottom, on_bottom in below:
            shared = on_top & on_bottom  # two vertices span an edge if no third one lies on all their shared planes
            if shared.bit_count() >= size - 1 and sum([on & shared == shared for on in polytope.values()]) == 2:
                crossing = [rise * low - fall * high for low, high in zip(bottom, top, strict=True)]
                divisor = math.gcd(*crossing)
                kept[tuple([each // divisor for each in crossing])] = shared | plane
    return kept


class _Face(NamedTuple):
    """A face, as divided into simplices. `total` and `square` are means over those, weighted by volume."""

    simplex: tuple[int, ...]  # the vertices of one of them
    ratio: fmpq  # the face's volume over that simplex's
    total: fmpq  # of the form's values at a simplex's vertices
    square: fmpq  # the square of that total, plus the squares of the values


class _Faces:
    """Measures a polytope. A face is given as a whole number, with a bit for each of its vertices."""

    def __init__(self, polytope: Polytope, values: list[int]) -> None:
        self._scale = scale = math.lcm(*[vertex[0] for vertex in polytope])
        self._rows = [[each * scale // vertex[0] for each in vertex] for vertex in polytope]
        self._values = [fmpq(value, vertex[0]) for value, vertex in zip(values, polytope, strict=True)]
        self._planes = {
            sum([(on >> plane & 1) << at for at, on in enumerate(polytope.values())])
            for plane in range(max(polytope.values()).bit_length())
        }
        self._corners = len(self._rows[0])  # of a simplex
        self._known: dict[int, _Face] = {}

    def integrals(self) -> Integrals:
        whole, corners = self._face((1 << len(self._rows)) - 1, ()), self._corners
        volume = whole.ratio * self._determinant(whole.simplex) / (math.factorial(corners - 1) * self._scale**corners)
        return Integrals(volume, volume * whole.total / corners, volume * whole.square / (corners * (corners + 1)))

    def _face(self, face: int, apexes: tuple[int, ...]) -> _Face:
        """`apexes` are vertices that make any simplex of the face up to one of the polytope's full dimension."""
        if face not in self._known:
            is_simplex = face.bit_count() + len(apexes) == self._corners
            self._known[face] = self._simplex(face) if is_simplex else self._pyramids(face, apexes)
        return self._known[face]

    def _simplex(self, face: int) -> _Face:
        vertices = tuple([at for at in range(face.bit_length()) if face >> at & 1])
        values = [self._values[at] for at in vertices]
        total = sum(values, fmpq(0))
        return _Face(vertices, fmpq(1), total, sum(map(mul, values, values), total * total))

    def _pyramids(self, face: int, apexes: tuple[int, ...]) -> _Face:
        apex = (face & -face).bit_length() - 1
        apexes, value = (*apexes, apex), self._values[apex]
        bases = [self._face(facet, apexes) for facet in self._facets(face) if not facet >> apex & 1]
        sizes = [self._determinant(apexes + base.simplex) for base in bases]
        volumes = [size * base.ratio for size, base in zip(sizes, bases, strict=True)]
        volume = sum(volumes, fmpq(0))
        total = sum(map(mul, volumes, [base.total for base in bases])) / volume
        square = sum(map(mul, volumes, [base.square for base in bases])) / volume
        return _Face((apex, *bases[0].simplex), volume / sizes[0], total + value, square + 2 * value * (value + total))

    def _facets(self, face: int) -> list[int]:
        facets: list[int] = []
        for part in sorted({face & plane for plane in self._planes} - {face}, key=int.bit_count, reverse=True):
            if all(part & facet != part for facet in facets):
                facets.append(part)
        return facets

    def _determinant(self, simplex: tuple[int, ...]) -> int:
        return abs(int(fmpz_mat([self._rows[at] for at in simplex]).det()))
