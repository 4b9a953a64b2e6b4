"""Saves classifiers with whichever Transformers runs this, and writes what it answers to each text, for scripts/check-conversion."""

import io
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import huggingface_hub  # type: ignore[import-not-found]
import sentencepiece  # type: ignore[import-not-found]
import tokenizers  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]

IS_4 = transformers.__version__.startswith("4.")
PUBLISHED = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WINDOW = 512
SMALL = {"hidden_size": 64, "num_hidden_layers": 4, "num_attention_heads": 4, "intermediate_size": 128}
# None of these settings is the default. ModernBERT's thetas are mmBERT's.
MODELS: dict[str, dict[str, Any]] = {
    "modernbert": SMALL
    | {"local_attention": 16, "global_attn_every_n_layers": 2, "classifier_pooling": "mean", "norm_eps": 1e-2}
    | {"global_rope_theta": 160000.0, "local_rope_theta": 160000.0, "position_embedding_type": "sans_pos"}
    | {"hidden_activation": "silu", "attention_bias": True}
    | ({"reference_compile": False} if IS_4 else {}),
    "bert": SMALL
    | {"hidden_act": "gelu_new", "layer_norm_eps": 1e-2, "problem_type": "multi_label_classification"}
    | ({"position_embedding_type": "relative_key_query"} if IS_4 else {}),
    "distilbert": {"dim": 64, "n_layers": 3, "n_heads": 4, "hidden_dim": 128, "activation": "relu", "sinusoidal_pos_embds": True},
    "roberta": SMALL | {"hidden_act": "silu", "layer_norm_eps": 1e-2, "max_position_embeddings": 514, "type_vocab_size": 1},
    "xlm-roberta": SMALL
    | {"hidden_act": "quick_gelu", "layer_norm_eps": 1e-3, "max_position_embeddings": 514}
    | ({"position_embedding_type": "relative_key"} if IS_4 else {}),
    "deberta-v2": SMALL
    | {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"], "position_biased_input": False}
    | {"norm_rel_ebd": "layer_norm", "share_att_key": True, "hidden_act": "relu", "layer_norm_eps": 1e-2, "pooler_hidden_act": "tanh"},
}


def tokenizer_for(kind: str, texts: list[str], folder: Path) -> Any:
    """Of the class that the architecture's published models use, from a vocabulary that is trained here."""
    if kind in ("bert", "distilbert"):
        pieces = tokenizers.BertWordPieceTokenizer(lowercase=False)
        pieces.train_from_iterator(texts, vocab_size=800, show_progress=False)
        pieces.save_model(str(folder))
        own = transformers.BertTokenizerFast if kind == "bert" else transformers.DistilBertTokenizerFast
        return own.from_pretrained(folder, do_lower_case=False)
    if kind in ("roberta", "modernbert"):
        pairs, special = tokenizers.ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        pairs.train_from_iterator(texts, vocab_size=800, special_tokens=special, show_progress=False)
        if kind == "roberta":
            pairs.save_model(str(folder))
            return transformers.RobertaTokenizerFast.from_pretrained(folder, add_prefix_space=True)
        pairs.post_processor = tokenizers.processors.TemplateProcessing(single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
        return transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizers.Tokenizer.from_str(pairs.to_str()),
            pad_token="<pad>",
            model_input_names=["input_ids", "attention_mask"],
        )
    made, is_deberta = io.BytesIO(), kind == "deberta-v2"
    names = {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    layout = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, **names} if is_deberta else {}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(texts), model_writer=made, vocab_size=600, minloglevel=2, **layout)
    (folder / ("spm.model" if is_deberta else "sentencepiece.bpe.model")).write_bytes(made.getvalue())
    return (transformers.DebertaV2TokenizerFast if is_deberta else transformers.XLMRobertaTokenizerFast).from_pretrained(folder)


def save(kind: str, texts: list[str], folder: Path) -> None:
    if kind == "published":
        for name in "config.json", "tokenizer_config.json", "vocab.txt", "model.safetensors":
            huggingface_hub.hf_hub_download(PUBLISHED, name, local_dir=folder)
        return
    with tempfile.TemporaryDirectory() as vocabulary:
        tokenizer = tokenizer_for(kind, texts, Path(vocabulary))
        tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    common = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id, "id2label": {0: "NEGATIVE", 1: "POSITIVE"}}
    model = transformers.AutoModelForSequenceClassification.from_config(transformers.AutoConfig.for_model(kind, **common, **MODELS[kind]))
    # Enough that the answers differ from text to text, and that no bias is zero.
    for weights in model.parameters():
        weights.data += 0.12 * torch.randn_like(weights)
    model.save_pretrained(folder)


def answers(folder: Path, texts: list[str]) -> list[float]:
    """The second label's probability in the worst of the windows that the host reads."""
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    are_independent = model.config.problem_type == "multi_label_classification"

    def probability(ids: list[int]) -> float:
        logits = model(input_ids=torch.tensor([ids]), attention_mask=torch.ones(1, len(ids), dtype=torch.long)).logits[0]
        return float((logits.sigmoid() if are_independent else logits.softmax(-1))[1])

    windows = {"truncation": True, "max_length": WINDOW, "stride": (WINDOW - 2) // 4, "return_overflowing_tokens": True}
    with torch.no_grad():
        return [max(map(probability, tokenizer(text, **windows)["input_ids"])) for text in texts]


def main() -> None:
    """The arguments are a file with the texts, the folder for the models, and their kinds."""
    texts, work = json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2])
    torch.set_num_threads(1)
    # Transformers 4 marks some functions for a compiler that PyTorch has dropped. They compute the same without it.
    torch.jit.script = lambda function: function
    for kind in sys.argv[3:]:
        save(kind, texts["training"], work / kind)
        (work / f"{kind}.json").write_text(json.dumps(answers(work / kind, texts["scored"])))


main()
