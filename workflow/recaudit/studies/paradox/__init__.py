"""The agent-based model of Horta Ribeiro, Veselovsky and West (2023)."""
