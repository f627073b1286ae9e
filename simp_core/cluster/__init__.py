"""Training and simplifying on Ray. Nothing else imports Ray."""
