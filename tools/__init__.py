"""What the nodes call. Nothing here imports LangGraph."""
