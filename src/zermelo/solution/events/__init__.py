"""Events: their language, and their chances under the solved play."""
