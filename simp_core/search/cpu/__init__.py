"""The tuned CPU path: a T5 with 8-bit matrix products, and no padding."""
