"""Cut the syntax of the rules before each verb, and freeze the variables that are live there."""
