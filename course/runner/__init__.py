"""What scripts/exercise runs: see ../exercises.md."""
