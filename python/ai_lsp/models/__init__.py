"""The embedded engine and model services. They produce text and never judge it."""
