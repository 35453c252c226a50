"""The reference interpreter: the meaning of a program. It shares nothing with range analysis or lowering."""
