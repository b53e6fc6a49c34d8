"""The compiler: a pure function from a scene to per-pixel control maps."""

from boxdream.renderer.compiler.compile import compile_scene
from boxdream.renderer.compiler.maps import ControlMaps

__all__ = ["ControlMaps", "compile_scene"]
