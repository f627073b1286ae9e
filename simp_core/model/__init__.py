"""The backbone, the rule memory, the controls and the model folder."""
