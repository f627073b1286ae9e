"""What an editor sees of a corpus run: its report and the review page."""
