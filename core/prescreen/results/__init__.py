"""What a run leaves: its view, its folder, its saved models, and their use on new people."""
