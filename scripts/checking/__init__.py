"""What the scripts that check releases, recipes and Slurm have in common."""
