"""Teaching `mini` a new look from footage."""
