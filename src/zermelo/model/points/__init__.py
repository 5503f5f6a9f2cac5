"""The rules cut into shorter steps, so that ways through a step merge wherever their variables are equal."""
