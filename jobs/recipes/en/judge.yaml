# What each level asks of an edit. These were chosen on the tune part of the prose.
margins: true
levels:
  light: {min_confidence: 0.97, min_easier: 0.4}
  medium: {min_confidence: 0.85, min_easier: 0.2}
  strong: {min_confidence: 0.82, min_easier: 0.2, last_resort: 0.5, rewording: true}
