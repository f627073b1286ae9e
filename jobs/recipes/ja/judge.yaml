# What each level asks of an edit. These were chosen on the tune part of the prose.
margins: false
levels:
  light: {min_confidence: 0.965, min_easier: 0.6}
  medium: {min_confidence: 0.93, min_easier: 0.4}
  strong: {min_confidence: 0.85, min_easier: 0.35}
