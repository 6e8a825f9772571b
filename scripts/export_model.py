"""Exports a BERT sentence model from the Hugging Face hub as a folder for `wellkept --model`.

For models that are published without ONNX weights. The graph is written directly, so PyTorch is
not needed:

    pip install huggingface_hub onnx onnxruntime safetensors
    python scripts/export_model.py OWNER/NAME FOLDER
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic  # type: ignore[import-untyped]
from safetensors.numpy import load_file

SETTINGS = ["tokenizer.json", "1_Pooling/config.json", "config_sentence_transformers.json"]


class Bert:
    """Builds the graph for one text at a time, which therefore needs no padding or mask."""

    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self.config = config
        self.weights = {name.removeprefix("bert."): value for name, value in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def weight(self, name: str) -> NDArray[np.float32]:
        return self.weights[name].astype(np.float32)

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def dense(self, name: str, value: str) -> str:
        product = self.apply("MatMul", value, self.constant(self.weight(f"{name}.weight").T))
        return self.apply("Add", product, self.constant(self.weight(f"{name}.bias")))

    def add_and_normalise(self, name: str, left: str, right: str) -> str:
        scale = self.constant(self.weight(f"{name}.LayerNorm.weight"))
        shift = self.constant(self.weight(f"{name}.LayerNorm.bias"))
        total = self.apply("Add", left, right)
        epsilon = self.config["layer_norm_eps"]
        return self.apply("LayerNormalization", total, scale, shift, epsilon=epsilon)

    def embed(self, ids: str) -> str:
        def table(name: str) -> NDArray[np.float32]:
            return self.weight(f"embeddings.{name}_embeddings.weight")

        words = self.apply("Gather", self.constant(table("word")), ids)
        places = self.constant(table("position") + table("token_type")[0])
        zero, length = self.integers(0), self.apply("Shape", ids, start=1)
        places = self.apply("Slice", places, zero, length, zero)
        return self.add_and_normalise("embeddings", words, places)

    def attend(self, name: str, value: str) -> str:
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads

        def by_head(part: str, order: list[int]) -> str:
            projected = self.dense(f"{name}.self.{part}", value)
            split = self.apply("Reshape", projected, self.integers(0, 0, heads, width))
            return self.apply("Transpose", split, perm=order)

        scores = self.apply("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        scores = self.apply("Mul", scores, self.constant(np.array(width**-0.5, np.float32)))
        mixed = self.apply("MatMul", self.apply("Softmax", scores), by_head("value", [0, 2, 1, 3]))
        mixed = self.apply("Transpose", mixed, perm=[0, 2, 1, 3])
        mixed = self.apply("Reshape", mixed, self.integers(0, 0, heads * width))
        output = self.dense(f"{name}.output.dense", mixed)
        return self.add_and_normalise(f"{name}.output", output, value)

    def model(self) -> onnx.ModelProto:
        value = self.embed("input_ids")
        for layer in range(self.config["num_hidden_layers"]):
            name = f"encoder.layer.{layer}"
            value = self.attend(f"{name}.attention", value)
            wide = self.apply("Gelu", self.dense(f"{name}.intermediate.dense", value))
            output = self.dense(f"{name}.output.dense", wide)
            value = self.add_and_normalise(f"{name}.output", output, value)
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
        shape: list[int | str] = [1, "tokens", self.config["hidden_size"]]
        vectors = helper.make_tensor_value_info(value, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self.nodes, "bert", [ids], [vectors], self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


def main() -> None:
    parser = argparse.ArgumentParser(description="Exports a BERT sentence model for Wellkept.")
    parser.add_argument("name", help="the model's name on the hub")
    parser.add_argument("folder", type=Path, help="where to write it")
    arguments = parser.parse_args()

    files = ["config.json", "model.safetensors", *SETTINGS]
    source = Path(snapshot_download(arguments.name, allow_patterns=files))
    config = json.loads((source / "config.json").read_text())
    if (config["model_type"], config.get("hidden_act")) != ("bert", "gelu"):
        parser.error("this is not a BERT model; export it with Hugging Face Optimum")

    for file in SETTINGS:
        if (source / file).exists():
            (arguments.folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, arguments.folder / file)
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        full, small = Path(scratch, "model.onnx"), Path(scratch, "model_quantized.onnx")
        onnx.save(Bert(config, load_file(source / "model.safetensors")).model(), full)
        # The reduced range keeps sums from overflowing on processors without VNNI.
        quantize_dynamic(
            full, small, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
        small.replace(arguments.folder / small.name)


if __name__ == "__main__":
    main()
