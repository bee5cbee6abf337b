"""Draws a posed figure with OpenGL. Mesa's software driver is enough: no GPU or display."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import moderngl
import numpy as np

from .figure import Figure, Shape
from .geometry import Floats, Picture, Pinhole
from .light import Light, illuminate

NEAR_CM, FAR_CM = 2.0, 400.0
SAMPLES = 4  # the most that Mesa's software driver offers
GRAIN_SIDE = 32
ATTRIBUTES = ("in_point_cm", "in_normal", "in_light", "in_rest_cm", "in_material", "in_anatomy")


@dataclass(frozen=True)
class Layer:
    bgra: Picture  # straight alpha, which covers the hand, arm and clothes
    hand: Picture  # how much of each pixel the visible hand covers, up to the wrist crease


def draw(figure: Figure, shape: Shape, light: Light, camera: Pinhole, oversample: int = 1) -> Layer:
    """Each pixel takes 4 x `oversample` squared samples."""
    program = _program()
    gl = program.ctx
    uniforms = figure.look | {
        "palm_cm": figure.arm.joints_cm[2, 0, 1],
        "lamp_direction": light.lamp_direction,
        "lamp_colour": light.lamp_colour,
        "projection": _projection(camera).T,
    }
    for name, value in uniforms.items():
        uniform = program[name]
        assert isinstance(uniform, moderngl.Uniform)
        uniform.write(np.asarray(value, np.float32).tobytes())
    lit = illuminate(light, shape.points_cm, shape.normals, shape.balls_cm, shape.radii_cm)
    vertices = np.column_stack([shape.points_cm, shape.normals, lit, figure.marks])
    mesh = gl.vertex_array(
        program,
        [(gl.buffer(vertices.astype(np.float32).tobytes()), "3f 3f 4f 3f 1f 4f", *ATTRIBUTES)],
        gl.buffer(figure.triangles.astype(np.int32).tobytes()),
    )
    size = (camera.width_px * oversample, camera.height_px * oversample)
    sampled = gl.framebuffer(
        [gl.renderbuffer(size, samples=SAMPLES) for _ in range(2)],
        gl.depth_renderbuffer(size, samples=SAMPLES),
    )
    resolved = gl.framebuffer([gl.renderbuffer(size) for _ in range(2)])
    sampled.use()
    sampled.clear()
    gl.front_face = "ccw" if figure.right else "cw"
    mesh.render()
    gl.copy_framebuffer(resolved, sampled)

    def read(attachment: int) -> Picture:
        pixels = np.frombuffer(resolved.read(components=4, attachment=attachment), np.uint8)
        pixels = pixels.reshape(size[1], size[0], 4)
        wanted = (camera.width_px, camera.height_px)
        return np.asarray(cv2.resize(pixels, wanted, interpolation=cv2.INTER_AREA), np.uint8)

    straight = np.asarray(cv2.cvtColor(read(0), cv2.COLOR_mRGBA2RGBA), np.uint8)
    return Layer(straight, read(1)[..., 0].copy())


@cache
def _program() -> moderngl.Program:
    # Mesa would start a thread for each core, which gains little on pictures this small.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    gl = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
    gl.gc_mode = "auto"
    gl.enable(gl.DEPTH_TEST | gl.CULL_FACE)
    here = Path(__file__).parent
    program = gl.program((here / "surface.vert").read_text(), (here / "surface.frag").read_text())
    grain = gl.texture3d((GRAIN_SIDE,) * 3, 4, np.random.default_rng(0).bytes(4 * GRAIN_SIDE**3))
    grain.use()
    program.extra = grain  # keeps it from being collected
    return program


def _projection(camera: Pinhole) -> Floats:
    """Upside down, because OpenGL returns the bottom row first."""
    width, height, (x, y) = camera.width_px, camera.height_px, camera.centre_px
    span_cm = FAR_CM - NEAR_CM
    return np.array(
        [
            [2 * camera.focal_px / width, 0, 1 - 2 * x / width, 0],
            [0, -2 * camera.focal_px / height, 1 - 2 * y / height, 0],
            [0, 0, -(FAR_CM + NEAR_CM) / span_cm, -2 * FAR_CM * NEAR_CM / span_cm],
            [0, 0, -1, 0],
        ]
    )
