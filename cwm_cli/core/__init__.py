"""The mathematics, on arrays only. Scores and responsibilities are laid out clusters × rows."""
