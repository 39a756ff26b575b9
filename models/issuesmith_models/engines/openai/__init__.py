"""The engine for OpenAI-compatible servers, such as vLLM, llama.cpp and Ollama."""
