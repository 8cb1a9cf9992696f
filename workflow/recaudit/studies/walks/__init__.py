"""New users who follow a fixed model, blindly or by taste."""
