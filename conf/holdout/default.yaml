system: Ni-Ti-Hf
margin: 1.0  # at.% of other elements that still count as this system
