"""`Contract` and what it offers, thin over the layers below."""
