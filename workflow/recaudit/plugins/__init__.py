"""Users' own code at the four joints: each module here checks what one kind of plug-in returns."""
