"""Mesh data: faces, primitives, materials, tessellation, instance rows and batches."""
