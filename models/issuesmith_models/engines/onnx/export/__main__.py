"""The converter's entry point. It runs as a subprocess, whose exit releases all its memory."""

import sys
from pathlib import Path

from issuesmith.errors import IssuesmithError
from issuesmith.orphan_guard import start_orphan_guard
from issuesmith_models.engines.onnx.export.checkpoint import Checkpoint
from issuesmith_models.engines.onnx.export.llama import export_llama
from issuesmith_models.engines.onnx.export.smoothing import CALIBRATION_PROMPT
from issuesmith_models.tokenizer import load_chat_tokenizer
from issuesmith_models.weights import Weights


def convert_model(weights: Weights, output_directory: Path) -> None:
    """Merge the adapter of `weights` into its base, and write the result in int8."""
    checkpoint, chat_tokenizer = Checkpoint(weights), load_chat_tokenizer(weights)
    output_directory.mkdir()
    export_llama(
        checkpoint, chat_tokenizer.encode_with_prefill(CALIBRATION_PROMPT), output_directory
    )
    chat_tokenizer.save(output_directory)


if __name__ == "__main__":
    start_orphan_guard(parent_pid=int(sys.argv[3]))
    try:
        convert_model(Weights.model_validate_json(sys.argv[1]), Path(sys.argv[2]))
    except IssuesmithError as error:
        sys.exit(str(error))
