"""Stages in a store: a solve that can be resumed and shared among workers, and a solution that is mapped as needed."""
