"""SumLLaMA inference: the prompt, validation, reranking and the summarizer."""
