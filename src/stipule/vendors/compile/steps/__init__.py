"""The steps. Each picks the form in which one kind of value travels; a form holds its wire schema and its codec."""
