"""Chat models of any OpenAI-compatible vendor, what they cost, and which of them plays each role."""
