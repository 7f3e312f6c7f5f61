"""Elements, oxides, units and reference compositions."""
