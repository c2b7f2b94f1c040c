"""What is measured by running a bend's GLSL: the draw range, local axes, culling and tessellation steps."""
