"""What every layer shares: errors, the run record and a few small helpers."""
