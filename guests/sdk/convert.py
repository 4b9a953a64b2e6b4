"""Exports a text classifier from safetensors to ONNX, for `host build`. Its arguments are the two folders.

Transformers is shown a folder of our own, with only weights, vocabularies and settings in it, so
that it finds no code and no pickle to load.
"""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

SETTINGS = ["config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
VOCABULARIES = ["tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "spm.model", "sentencepiece.bpe.model"]
INDEX = "model.safetensors.index.json"
# Settings that name code, kernels or other files to load.
LOADERS = {"auto_map", "custom_pipelines", "transformers_weights", "attn_implementation", "_attn_implementation"}
# The most by which a probability of the export may differ from PyTorch's.
TOLERANCE = 1e-4
SAMPLES = ["Hello.", "Please summarise the attached report, and say what it leaves out. " * 12]


class UnusableError(Exception):
    """Names the file and the remedy."""


def read(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise UnusableError(f"{path.name} is not valid JSON ({error}); download it again") from None
    if not isinstance(settings, dict):
        raise UnusableError(f"{path.name} holds no JSON object; download it again")
    return settings


def stage(source: Path, staged: Path) -> None:
    staged.mkdir()
    for name in SETTINGS:
        if (source / name).is_file():
            settings = read(source / name)
            if "quantization_config" in settings:
                raise UnusableError(f"{name} describes a quantised model; convert the original")
            if name != "added_tokens.json":
                settings = {
                    key: value
                    for key, value in settings.items()
                    if key not in LOADERS and not key.endswith(("_file", "_files"))
                }
            (staged / name).write_text(json.dumps(settings))
    weights = ["model.safetensors"]
    if not (source / weights[0]).is_file():
        shards = {str(name) for name in read(source / INDEX).get("weight_map", {}).values()}
        if not all(name.endswith(".safetensors") and "/" not in name for name in shards):
            raise UnusableError(f"{INDEX} names a file that is not safetensors beside it, which is never loaded")
        weights = [INDEX, *shards]
    vocabularies = [name for name in VOCABULARIES if (source / name).is_file()]
    if not vocabularies:
        raise UnusableError(f"it has none of {', '.join(VOCABULARIES)}; download the whole model")
    for name in weights + vocabularies:
        (staged / name).symlink_to(source / name)


def export(staged: Path, output: Path) -> None:
    import onnxruntime
    import torch
    import transformers
    from optimum.exporters.onnx import onnx_export_from_model
    from optimum.utils import logging

    transformers.logging.set_verbosity_error()
    logging.set_verbosity_error()
    onnxruntime.disable_telemetry_events()
    kind = read(staged / "config.json").get("model_type")
    if not isinstance(kind, str) or kind not in transformers.CONFIG_MAPPING:
        raise UnusableError(f"config.json: the model type {kind!r} needs the repository's code, which is never run")
    safely = {"trust_remote_code": False, "local_files_only": True}
    model, loaded = transformers.AutoModelForSequenceClassification.from_pretrained(
        staged, use_safetensors=True, dtype=torch.float32, attn_implementation="eager", output_loading_info=True, **safely
    )
    if missing := loaded["missing_keys"]:
        raise UnusableError(f"model.safetensors lacks {min(missing)}, so it is no text classifier; fine-tune it first")
    tokenizer = transformers.AutoTokenizer.from_pretrained(staged, use_fast=True, **safely)
    texts = [dict(tokenizer(text, truncation=True, max_length=longest(model), return_tensors="pt")) for text in SAMPLES]
    onnx_export_from_model(model.eval(), output, task="text-classification", do_validation=False)
    tokenizer.save_pretrained(output)

    session = onnxruntime.InferenceSession(output / "model.onnx", providers=["CPUExecutionProvider"])
    for text in texts:
        zeros = torch.zeros_like(text["input_ids"])
        inputs = {it.name: text.get(it.name, zeros) for it in session.get_inputs()}
        exported = torch.tensor(session.run(None, {name: it.numpy() for name, it in inputs.items()})[0])
        with torch.no_grad():
            gap = (model(**inputs).logits.softmax(-1) - exported.softmax(-1)).abs().max().item()
        if not gap <= TOLERANCE:
            raise UnusableError(f"the export's probabilities differ from PyTorch's by {gap:.2g}, so it is not kept")


def longest(model: Any) -> int:
    """A length that the model takes, even if it numbers positions from 2."""
    return int(getattr(model.config, "max_position_embeddings", 512)) - 2


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    warnings.simplefilter("ignore")
    try:
        stage(source, output.with_name("staged"))
        export(output.with_name("staged"), output)
    except UnusableError as error:
        sys.exit(str(error))
    except Exception as error:  # noqa: BLE001
        place = "model.safetensors: " if type(error).__name__ == "SafetensorError" else ""
        sys.exit(f"{place}{type(error).__name__}: {error}")


main()
