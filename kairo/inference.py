"""How every ONNX model is opened."""

from pathlib import Path
from typing import Any


def session_for(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.enable_mem_pattern = False  # A plan for each shape of batch would only take memory.
    # Idle threads that spin would take a core from the chat model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
