"""World files and maps."""
