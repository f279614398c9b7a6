"""What explainers share: the parts that get credit, whom to explain, and the digest of it."""
