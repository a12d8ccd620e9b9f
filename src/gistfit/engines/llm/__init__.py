"""Any OpenAI-compatible endpoint, measured and retried."""
