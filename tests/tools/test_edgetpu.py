"""The Edge TPU check, and the way to a compiled model, with stand-ins for the compiler and scp."""

import sys
from importlib.resources import files
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from appliance.devices.coral.compiled_model import read_compiled
from appliance.vision.detection.network import Network
from appliance.vision.measurement.measurer import EDGE_MODEL, HAND_MODEL
from tests.support.training import refuse, succeed
from tools.convert.edgetpu import main
from tools.convert.rules import COMPILED, review

SHIPPED = (files("theremin_models") / "hands.tflite").read_bytes()
RESULT = Path("build/hands_edgetpu.tflite")
HEADER = "Edge TPU Compiler version 16.0.384591198\n\nOperator          Count      Status\n\n"
MAPPED = "CONV_2D           43         Mapped to Edge TPU\n"
LEFT = "RESIZE_BILINEAR   3          Operation version not supported\n"


def edited(part, **values):
    """The shipped model, with one part of its first convolution changed."""
    model = schema.ModelT.InitFromPackedBuf(SHIPPED)
    graph = model.subgraphs[0]
    conv = next(o for o in graph.operators if isinstance(o.builtinOptions, schema.Conv2DOptionsT))
    parts = {
        "code": model.operatorCodes[conv.opcodeIndex],
        "options": conv.builtinOptions,
        "output": graph.tensors[conv.outputs[0]],
    }
    vars(parts[part]).update(values)
    return packed(model)


def packed(model):
    builder = flatbuffers.Builder(len(SHIPPED))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@pytest.fixture(scope="module")
def compiled():
    return edited("code", builtinCode=schema.BuiltinOperator.CUSTOM, customCode=COMPILED)


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    """Puts a program on an otherwise empty PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))

    def program(name, body):
        Path(name).write_text(f"#!{sys.executable}\nimport sys\nfrom pathlib import Path\n{body}")
        Path(name).chmod(0o755)

    return program


def compiler(report, output, status=0):
    Path("answer").write_bytes(output)
    return f"""
model, folder = Path(sys.argv[-1]), sys.argv[sys.argv.index("--out_dir") + 1]
Path("given").write_bytes(model.read_bytes())
Path(folder, model.stem + "_edgetpu.tflite").write_bytes(Path("answer").read_bytes())
print({report!r} if "--show_operations" in sys.argv else "")
sys.exit({status})
"""


def test_the_shipped_model_breaks_no_rule_and_its_doubts_are_named():
    output = succeed(main, "--check-only")
    assert "None breaks a rule" in output
    doubts = [line for line in output.splitlines() if line.startswith("Doubt")]
    assert len(doubts) == 3 and all("RESIZE_BILINEAR version 2" in doubt for doubt in doubts)


def test_a_half_pixel_resize_is_refused_for_the_coral_and_still_runs_on_the_cpu():
    """Models that were converted with release 0.2.1 have three."""
    model = schema.ModelT.InitFromPackedBuf(SHIPPED)
    for operator in model.subgraphs[0].operators:
        if isinstance(operator.builtinOptions, schema.ResizeBilinearOptionsT):
            operator.builtinOptions.halfPixelCenters = True
            model.operatorCodes[operator.opcodeIndex].version = 3
    Path("m.tflite").write_bytes(packed(model))
    assert len(review(packed(model), Path("m")).faults) == 3
    assert "--checkpoint" in refuse(main, "m.tflite")
    assert Network("m.tflite")(np.zeros((480, 640, 3), np.uint8)).hand.max() < 0


@pytest.mark.parametrize(
    ("part", "values", "words"),
    [
        ("code", {"builtinCode": schema.BuiltinOperator.HARD_SWISH}, "HARD_SWISH"),
        ("code", {"builtinCode": schema.BuiltinOperator.MAX_POOL_2D}, "fused activation"),
        ("options", {"dilationWFactor": 2}, "unequal dilations"),
        ("output", {"type": schema.TensorType.FLOAT32}, "is float32"),
        ("output", {"type": schema.TensorType.INT32}, "is int32"),
        ("output", {"quantization": None}, "no quantization"),
        ("output", {"shapeSignature": [-1, 96, 128, 32]}, "dynamic"),
        ("output", {"shape": [2, 96, 128, 32]}, "batch"),
    ],
)
def test_each_rule(part, values, words):
    assert words in review(edited(part, **values), Path("m")).faults[0]


def test_one_command_compiles_and_copies(install, compiled):
    install("edgetpu_compiler", compiler(HEADER + MAPPED + LEFT, compiled))
    install(
        "scp", "Path('sent').write_bytes(Path(sys.argv[-2]).read_bytes() + sys.argv[-1].encode())"
    )
    output = succeed(main, "--copy-to", "pi@box")
    assert Path("given").read_bytes() == SHIPPED
    assert read_compiled(RESULT, SHIPPED) == compiled
    assert COMPILED in review(RESULT.read_bytes(), RESULT).operations, "still a TFLite file"
    destination = b"pi@box:/etc/theremin/hands_edgetpu.tflite"
    assert Path("sent").read_bytes() == RESULT.read_bytes() + destination
    assert "mapped 43 operations" in output
    assert "3 RESIZE_BILINEAR: Operation version not supported" in output
    assert "vision.coral_model" in output


def test_a_failed_copy_keeps_the_result(install, compiled):
    install("edgetpu_compiler", compiler(HEADER + MAPPED, compiled))
    assert "scp is not installed" in refuse(main, "--copy-to", "pi@box:models/")
    install("scp", "sys.exit('Permission denied')")
    assert "Permission denied" in refuse(main, "--copy-to", "pi@box:models/")
    assert read_compiled(RESULT, SHIPPED) == compiled


@pytest.mark.parametrize(
    ("report", "really", "status", "words"),
    [
        ("Internal compiler error. Aborting!\nDone.", True, 1, "Internal compiler error"),
        ("Compilation succeeded!", True, 0, "gave no report"),
        (HEADER + LEFT, True, 0, "mapped no operation"),
        (HEADER + MAPPED, False, 0, "wrote no model for the Edge TPU"),
    ],
)
def test_a_doubtful_compilation_leaves_nothing(install, compiled, report, really, status, words):
    install("edgetpu_compiler", compiler(report, compiled if really else SHIPPED, status))
    assert words in refuse(main)
    assert not RESULT.parent.exists()


def test_without_the_compiler_there_are_directions():
    assert "coral.ai/docs/edgetpu/compiler" in refuse(main)
    assert not RESULT.parent.exists()


def test_what_is_not_worth_compiling(compiled):
    for content, words in (
        (compiled, "compiled already"),
        (edited("output", type=schema.TensorType.FLOAT32), "breaks the Edge TPU's rules"),
        (SHIPPED[: len(SHIPPED) // 2], "cut short"),
        (b"no", "not a TFLite model"),
    ):
        Path("m.tflite").write_bytes(content)
        assert words in refuse(main, "m.tflite")


@pytest.mark.parametrize("name", [HAND_MODEL, EDGE_MODEL])
def test_the_per_frame_networks_break_no_rule_and_have_no_half_pixel_resize(name):
    content = (files("theremin_models") / name).read_bytes()
    assert review(content, Path(name)).faults == []
    operators = schema.ModelT.InitFromPackedBuf(content).subgraphs[0].operators
    options = [operator.builtinOptions for operator in operators]
    resizes = [o for o in options if isinstance(o, schema.ResizeBilinearOptionsT)]
    assert resizes and not any(resize.halfPixelCenters for resize in resizes)
