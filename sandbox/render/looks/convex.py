"""Joins triangles into convex faces. A grid cuts one face into far fewer pieces than it does its triangles."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from sandbox.state import FloatArray, IntArray

_Vertex = tuple[float, float]


def _merge_into_convex(triangles: FloatArray) -> list[tuple[FloatArray, IntArray]]:
    """From (n, 3, 2) corners. For each number of corners: the faces that have it, and a triangle of each."""
    faces: dict[int, list[_Vertex]] = {}
    face_of: dict[tuple[_Vertex, _Vertex], int] = {}  # by edge, with the face on its left
    for number, corners in enumerate(triangles.tolist()):
        a, b, c = ((x, y) for x, y in corners)
        faces[number] = face = [a, b, c] if _cross(a, b, c) > 0 else [a, c, b]
        face_of |= {(face[index - 1], face[index]): number for index in range(3)}
    for start, end in list(face_of):
        left, right = face_of.get((start, end)), face_of.get((end, start))
        if (
            left is not None
            and right is not None
            and (face := _merge_across_edge(faces[left], faces[right], start, end))
        ):
            faces[left] = face
            del faces[right], face_of[start, end], face_of[end, start]
            face_of |= {(face[index - 1], face[index]): left for index in range(len(face))}
    by_size = defaultdict(list)
    for number, face in faces.items():
        by_size[len(face)].append(number)
    return [(np.array([faces[number] for number in numbers]), np.array(numbers)) for numbers in by_size.values()]


def _merge_across_edge(left: list[_Vertex], right: list[_Vertex], start: _Vertex, end: _Vertex) -> list[_Vertex]:
    """Without the edge between them; empty if that would not be convex."""
    first, second = left.index(end), right.index(start)
    left, right = left[first:] + left[:first], right[second:] + right[:second]
    convex = _cross(left[-2], start, right[1]) > 0 and _cross(right[-2], end, left[1]) > 0
    return left[:-1] + right[:-1] if convex else []


def _cross(before: _Vertex, at: _Vertex, after: _Vertex) -> float:
    return (at[0] - before[0]) * (after[1] - at[1]) - (at[1] - before[1]) * (after[0] - at[0])
