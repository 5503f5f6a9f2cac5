"""Advice that a person can use: where a strategy loses, and a short rule that plays well."""
