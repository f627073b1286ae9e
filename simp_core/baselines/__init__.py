"""The systems that Maruyama & Yamamoto 2017 compare a neural model with."""
