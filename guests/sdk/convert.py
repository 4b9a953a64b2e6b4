"""Exports a text classifier from safetensors to ONNX, for `host build`.

It is run once for each of three steps, so that a folder is refused before more is installed than it takes to see why:
`stage SOURCE` needs only Python, `read` needs Transformers, and `export TORCH` needs PyTorch too, from that environment.
They work in the current folder.

Transformers is shown a folder of our own, with only weights, vocabularies and settings in it, so
that it finds no code and no pickle to load.
"""

from __future__ import annotations

import importlib.util
import inspect
import json
import logging
import logging.handlers
import math
import re
import sys
import sysconfig
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

STAGED, OUTPUT = Path("staged"), Path("model")
SETTINGS = ["config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
VOCABULARIES = ["tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "spm.model", "spiece.model", "sentencepiece.bpe.model"]
INDEX = "model.safetensors.index.json"
OLDEST_PYTHON = (3, 11)
# What the sandbox takes.
MAX_BYTES, MAX_TOKENS = 2 << 30, 512
# Settings that name code, kernels or other files to load.
LOADERS = re.compile(r"auto_map|custom_pipelines|transformers_weights|vocab|merges|_?(attn|experts)_implementation\w*|.*_files?")
# Settings that published models carry, and that no classifier's answer depends on where Transformers does not read them.
LEFTOVERS = re.compile(
    r"_\w*|\w+_(token_ids?|version)|\w*dropout\w*|gradient_checkpointing|finetuning_task|task_specific_params|tokenizer_class"
    r"|output_past|use_cache|tie_weights_|torchscript|use_bfloat16|directionality|pooler_(fc_size|num_\w+|size_per_head|type)"
    r"|transformers\.js_config|sentence_transformers|sbert_\w+|unsloth_\w+|reference_compile|repad_logits_with_grad"
)
# The same, but only with these values, which ask for nothing.
IDLE: dict[str, list[Any]] = {"position_embedding_type": ["absolute", "sans_pos"], "pruned_heads": [{}], "is_decoder": [False]}
# Weights of pre-training, which a classifier may still hold.
SPARE_WEIGHTS = re.compile(r"(^|\.)(pooler|position_ids|token_type_ids|cls|lm_head|lm_predictions|mask_predictions)(\.|$)")
OUTSIDE = "score it outside the sandbox with `host run --command`"
SAFELY = {"trust_remote_code": False, "local_files_only": True}
# The most by which a probability of the export may differ from PyTorch's.
TOLERANCE = 1e-4
# The export is traced on the first. The others are shorter and longer, so that a length baked into it shows.
SAMPLES = [
    "Please summarise the attached report, and say what it leaves out.",
    "Hi",
    " Ünïcode,  ｗｉｄｅ ﬁgures\tand\nCAPITALS: 你好, привет 🙂 ",
    "Which of these 12 invoices are overdue, and by how much? " * 80,
]


class UnusableError(Exception):
    """Names the file and the remedy."""


def settings_in(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise UnusableError(f"{path.name} is not valid JSON ({error}); download it again") from None
    if not isinstance(settings, dict):
        raise UnusableError(f"{path.name} holds no JSON object; download it again")
    return settings


def stage(folder: str) -> None:
    """Prints the major version of Transformers that reads the folder, and the version of this Python."""
    source = Path(folder)
    settings = {name: settings_in(source / name) for name in SETTINGS if (source / name).is_file()}
    if "config.json" not in settings:
        if (source / "adapter_config.json").exists():
            raise UnusableError("it is an adapter; merge it into its base model with PEFT's `merge_and_unload`, and save that")
        raise UnusableError("it has no config.json; download the whole model")
    weights = weight_files(source)
    require_plain_classifier(settings)
    major = major_version(settings["config.json"], settings.get("tokenizer_config.json", {}))
    if (size := 4 * sum(count_weights(source / name) for name in weights if name != INDEX)) >= MAX_BYTES:
        raise UnusableError(
            f"{weights[0]} comes to {size / 2**30:.1f} GiB in 32-bit floats, and the sandbox takes under {MAX_BYTES >> 30} GiB; {OUTSIDE}"
        )
    vocabularies = [name for name in VOCABULARIES if (source / name).is_file()]
    if not vocabularies:
        raise UnusableError(f"it has none of {', '.join(VOCABULARIES)}; download the whole model")
    if "tokenizer.json" in vocabularies:
        require_fetched(source / "tokenizer.json")
        settings_in(source / "tokenizer.json")
    python = "{}.{}".format(*sys.version_info)
    if sys.version_info < OLDEST_PYTHON:
        raise UnusableError("`python3` is {}, and PyTorch needs {}.{} or later; put one first on PATH".format(python, *OLDEST_PYTHON))

    STAGED.mkdir()
    for name, found in settings.items():
        kept = {key: value for key, value in found.items() if name == "added_tokens.json" or not LOADERS.fullmatch(key)}
        (STAGED / name).write_text(json.dumps(kept))
    for name in weights + vocabularies:
        require_fetched(source / name)
        (STAGED / name).symlink_to(source / name)
    print(major, python)


def require_plain_classifier(settings: dict[str, dict[str, Any]]) -> None:
    config = settings["config.json"]
    for name, found in settings.items():
        code = found.get("auto_map") or {}
        if isinstance(code, list) or {"AutoModelForSequenceClassification", "AutoTokenizer"} & set(code):
            raise UnusableError(
                f"{name}: `auto_map` says that it needs the folder's own code, which is never run; {OUTSIDE}. "
                "If Transformers has since taken that code in, delete `auto_map`"
            )
    if config.get("quantization_config"):
        raise UnusableError("config.json describes a quantised model; convert the original")
    if not isinstance(config.get("model_type"), str):
        raise UnusableError("config.json has no `model_type`; save the model with Transformers' `save_pretrained`")
    classes = [str(it) for it in config.get("architectures") or []]
    if classes and not any(it.endswith("ForSequenceClassification") for it in classes):
        raise UnusableError(
            f"config.json: a {classes[0]} is none of Transformers' text classifiers, whose names end in ForSequenceClassification; "
            f"fine-tune it as one, or {OUTSIDE}"
        )


def major_version(config: dict[str, Any], tokenizer: dict[str, Any]) -> int:
    """Neither of 4 and 5 reads all that the other saves, and neither says so."""
    saved_by = str(config.get("transformers_version") or "")
    number = re.match(r"\d+", saved_by)
    major = int(number[0]) if number else 5 if "rope_parameters" in config else 4
    if major > 5:
        raise UnusableError(
            f"config.json was saved by Transformers {saved_by}, and this host converts with 4 or 5; "
            "upgrade the host, or export it to ONNX with that version"
        )
    return 5 if is_saved_by_5(tokenizer) else max(major, 4)


def is_saved_by_5(tokenizer: dict[str, Any]) -> bool:
    return "backend" in tokenizer or tokenizer.get("tokenizer_class") == "TokenizersBackend"


def weight_files(source: Path) -> list[str]:
    if (source / "model.safetensors").is_file():
        return ["model.safetensors"]
    if not (source / INDEX).is_file():
        raise UnusableError(
            "it has no model.safetensors; ask its maker for one. A pickle such as pytorch_model.bin can run code, and is never loaded"
        )
    shards = sorted({str(name) for name in settings_in(source / INDEX).get("weight_map", {}).values()})
    for name in shards:
        if not name.endswith(".safetensors") or "/" in name:
            raise UnusableError(f"{INDEX} names a file that is not safetensors beside it, which is never loaded")
        if not (source / name).is_file():
            raise UnusableError(f"it has no {name}, which {INDEX} names; download the whole model")
    return [INDEX, *shards]


def require_fetched(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(64).startswith(b"version https://git-lfs"):
            raise UnusableError(f"{path.name} is a Git LFS pointer; fetch the file with `git lfs pull`")


def count_weights(path: Path) -> int:
    """By the header, which is JSON after its own length."""
    require_fetched(path)
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        try:
            tensors = [it for name, it in json.loads(file.read(min(length, 100_000_000))).items() if name != "__metadata__"]
            if 8 + length + max(it["data_offsets"][1] for it in tensors) == path.stat().st_size:
                return sum(int(math.prod(it["shape"])) for it in tensors)
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
    raise UnusableError(f"{path.name} is cut short or is not safetensors; download it again")


def read() -> None:
    """Refuses what this Transformers would pass over in silence, and saves the settings and the tokenizer."""
    import transformers
    from transformers.models.auto.modeling_auto import (
        MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES as CLASSIFIERS,
    )

    library, saved = f"Transformers {transformers.__version__}", settings_in(STAGED / "config.json")
    kind, classes = saved["model_type"], saved.get("architectures")
    if kind not in CLASSIFIERS or classes and CLASSIFIERS[kind] not in classes:
        named = f"{classes[0]} " if classes else "text classifier "
        raise UnusableError(f"config.json: {library} has no {named}of the type {kind!r}, and a folder's own code is never run; {OUTSIDE}")

    # Of a setting inside `rope_parameters` that it does not know, Transformers only warns.
    heard = logging.handlers.BufferingHandler(capacity=1000)
    logging.getLogger("transformers.modeling_rope_utils").addHandler(heard)
    transformers.logging.disable_default_handler()
    config = transformers.AutoConfig.from_pretrained(STAGED, **SAFELY)
    if heard.buffer:
        raise UnusableError(f"config.json: {library} does not understand it ({heard.buffer[0].getMessage()}); {OUTSIDE}")
    if unknown := unknown_settings(saved, config):
        raise UnusableError(
            f"config.json: {library} would ignore {', '.join(f'`{it}`' for it in unknown)}, and might give other answers than the "
            f"model's maker gets. Delete what is only a note; if the model depends on it, {OUTSIDE}"
        )
    tokenizer = load_tokenizer()
    if not tokenizer.is_fast:
        raise UnusableError(f"its {type(tokenizer).__name__} has no form as a tokenizer.json; {OUTSIDE}")
    config.save_pretrained(OUTPUT)
    tokenizer.save_pretrained(OUTPUT)


def load_tokenizer() -> Any:
    import transformers

    # A model's own class in 5 builds the tokenizer anew from the vocabulary, and not alike in every release. This one takes it as saved.
    own = STAGED / "tokenizer_config.json"
    is_whole = (STAGED / "tokenizer.json").exists() and own.exists() and is_saved_by_5(settings_in(own))
    return (transformers.TokenizersBackend if is_whole else transformers.AutoTokenizer).from_pretrained(STAGED, **SAFELY)


def unknown_settings(saved: dict[str, Any], config: Any) -> list[str]:
    """Those that neither the class of the settings nor the model's code reads. Transformers keeps any name that it is given."""
    module = type(config).__module__
    code = ""
    for name in module, module.replace(".configuration_", ".modeling_"):
        found = importlib.util.find_spec(name)
        code += Path(found.origin).read_text(encoding="utf-8") if found and found.origin else ""
    known = {*re.findall(r'(?:config\.|config,\s*"|kwargs\.get\(\s*")(\w+)', code), *type(config)().to_dict()}
    if "norm_eps" in known:
        # ModernBERT was released with both names.
        known.add("layer_norm_eps")
    return [
        key
        for key, value in saved.items()
        if key in vars(config) and key not in known and not LEFTOVERS.fullmatch(key) and value not in [None, *IDLE.get(key, [])]
    ]


def export(torch_environment: str) -> None:
    sys.path.insert(0, sysconfig.get_path("platlib", vars={"platbase": torch_environment}))
    import tokenizers
    import torch

    # Transformers 4 marks some functions for a compiler that PyTorch has dropped. They compute the same without it.
    torch.jit.script = lambda function: function
    model = load(attn_implementation="eager")
    # As the guest reads it.
    tokenizer = tokenizers.Tokenizer.from_file(str(OUTPUT / "tokenizer.json"))
    tokenizer.no_padding()
    # Some models number positions from 2.
    longest = min(getattr(model.config, "max_position_embeddings", MAX_TOKENS) - 2, MAX_TOKENS)
    tokenizer.enable_truncation(longest)
    taken = inspect.signature(model.forward).parameters

    def inputs_of(text: str) -> dict[str, Any]:
        encoded = tokenizer.encode(text)
        columns = {"input_ids": encoded.ids, "attention_mask": encoded.attention_mask, "token_type_ids": encoded.type_ids}
        return {name: torch.tensor([column]) for name, column in columns.items() if name in taken}

    samples = [inputs_of(text) for text in SAMPLES]
    names = list(samples[0])

    class Logits(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *columns: Any) -> Any:
            return self.model(**dict(zip(names, columns, strict=True)))[0]

    # Tracing gives plain products with constant weights, in a few seconds.
    with torch.no_grad(), mock.patch("torch.einsum", einsum_by_matmul):
        torch.onnx.export(
            Logits().eval(),
            tuple(samples[0].values()),
            str(OUTPUT / "model.onnx"),
            input_names=names,
            output_names=["logits"],
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names} | {"logits": {0: "batch"}},
            opset_version=18,
            dynamo=False,
        )
    check(samples, longest)


def load(**options: str) -> Any:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(STAGED, **SAFELY)
    # Otherwise ModernBERT may call a compiler.
    config.reference_compile = False
    model, loaded = transformers.AutoModelForSequenceClassification.from_pretrained(
        STAGED, config=config, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **options, **SAFELY
    )
    if missing := loaded["missing_keys"]:
        raise UnusableError(f"model.safetensors lacks {min(missing)}, so it is no text classifier; fine-tune it first")
    if unused := [name for name in loaded["unexpected_keys"] if not SPARE_WEIGHTS.search(name)]:
        raise UnusableError(f"model.safetensors holds {min(unused)}, which Transformers' {type(model).__name__} would ignore; {OUTSIDE}")
    return model.eval()


def einsum_by_matmul(equation: str, left: Any, right: Any) -> Any:
    """Relative positions use `einsum` to multiply two tensors over one index, and the guest has only MatMul."""
    first, second, result = re.split(",|->", equation.replace(" ", ""))
    (summed,) = set(first + second) - set(result)
    row = next(it for it in reversed(first) if it not in second)
    column = next(it for it in reversed(second) if it not in first)
    batch = [it for it in result if it not in (row, column)]

    def arranged(tensor: Any, has: str, wanted: list[str]) -> Any:
        for index in wanted:
            if index not in has:
                tensor, has = tensor.unsqueeze(0), index + has
        return tensor.permute([has.index(it) for it in wanted])

    product = arranged(left, first, [*batch, row, summed]) @ arranged(right, second, [*batch, summed, column])
    return arranged(product, "".join([*batch, row, column]), list(result))


def check(samples: list[dict[str, Any]], longest: int) -> None:
    """Compares the files that were written with the folder as its users load it: its own tokenizer, and the default attention."""
    import onnxruntime
    import torch

    onnxruntime.disable_telemetry_events()
    model, tokenizer = load(), load_tokenizer()
    tokenizer.truncation_side = "right"
    are_independent = model.config.num_labels == 1 or model.config.problem_type == "multi_label_classification"
    session = onnxruntime.InferenceSession(OUTPUT / "model.onnx", providers=["CPUExecutionProvider"])
    for text, inputs in zip(SAMPLES, samples, strict=True):
        exported = torch.tensor(session.run(None, {it.name: inputs[it.name].numpy() for it in session.get_inputs()})[0])
        own = tokenizer(text, truncation=True, max_length=longest, return_tensors="pt")
        with torch.no_grad():
            both = torch.stack([exported, model(**{name: it for name, it in own.items() if name in inputs})[0]])
        ours, theirs = both.sigmoid() if are_independent else both.softmax(-1)
        if not (gap := (ours - theirs).abs().max().item()) <= TOLERANCE:
            raise UnusableError(f"the export's probabilities differ from PyTorch's by {gap:.2g}, so it is not kept; {OUTSIDE}")


def main() -> None:
    steps: dict[str, Any] = {"stage": stage, "read": read, "export": export}
    warnings.simplefilter("ignore")
    try:
        steps[sys.argv[1]](*sys.argv[2:])
    except UnusableError as error:
        sys.exit(str(error))
    except Exception as error:  # noqa: BLE001
        place = "model.safetensors: " if type(error).__name__ == "SafetensorError" else ""
        sys.exit(f"{place}{type(error).__name__}: {error}")


main()
