"""What diagrams and maps share."""
