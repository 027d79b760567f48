# A small generated set. Its models are registered under names of their own.
synthetic: true
