"""Forms: the ways in which a value travels. Each holds its wire schema and its codec side by side."""
