# The 8,124 mushrooms of Dawson and Medler's paper. Run examples/download.py first.
# The descriptions are hypothetical: never eat a mushroom on this model's word.
title: Telling edible mushrooms from poisonous ones
alternatives: {file: data/mushrooms.csv, name: name}

criteria:  # veil_type is the same in every row, and is left out
  cap_shape: {label: cap shape, categories: [bell, conical, convex, flat, knobbed, sunken]}
  cap_surface: {label: cap surface, categories: [fibrous, grooves, scaly, smooth]}
  cap_color:
    label: cap color
    categories: [brown, buff, cinnamon, gray, green, pink, purple, red, white, yellow]
  bruises: {label: bruising, categories: [yes, no], words: {yes: present, no: absent}}
  odor: {categories: [almond, anise, creosote, fishy, foul, musty, none, pungent, spicy]}
  gill_attachment: {label: gill attachment, categories: [attached, descending, free, notched]}
  gill_spacing: {label: gill spacing, categories: [close, crowded, distant]}
  gill_size: {label: gill size, categories: [broad, narrow]}
  gill_color:
    label: gill color
    categories: [black, brown, buff, chocolate, gray, green, orange, pink, purple, red, white, yellow]
  stalk_shape: {label: stalk shape, categories: [enlarging, tapering]}
  stalk_root: {label: stalk root, categories: [bulbous, club, cup, equal, rhizomorphs, rooted, unknown]}
  stalk_surface_above_ring: {label: stalk surface above the ring, categories: [fibrous, scaly, silky, smooth]}
  stalk_surface_below_ring: {label: stalk surface below the ring, categories: [fibrous, scaly, silky, smooth]}
  stalk_color_above_ring:
    label: stalk color above the ring
    categories: [brown, buff, cinnamon, gray, orange, pink, red, white, yellow]
  stalk_color_below_ring:
    label: stalk color below the ring
    categories: [brown, buff, cinnamon, gray, orange, pink, red, white, yellow]
  veil_color: {label: veil color, categories: [brown, orange, white, yellow]}
  ring_number: {label: number of rings, categories: [none, one, two]}
  ring_type:
    label: ring type
    categories: [cobwebby, evanescent, flaring, large, none, pendant, sheathing, zone]
  spore_print_color:
    label: spore print color
    categories: [black, brown, buff, chocolate, green, orange, purple, white, yellow]
  population: {categories: [abundant, clustered, numerous, scattered, several, solitary]}
  habitat: {categories: [grasses, leaves, meadows, paths, urban, waste, woods]}

concepts:
  cap: {parts: [cap_shape, cap_surface, cap_color]}
  gills: {number: plural, parts: [gill_attachment, gill_spacing, gill_size, gill_color]}
  stalk:
    parts:
      - stalk_shape
      - stalk_root
      - stalk_surface_above_ring
      - stalk_surface_below_ring
      - stalk_color_above_ring
      - stalk_color_below_ring
  veil: {parts: [veil_color, ring_number, ring_type]}
  setting: {parts: [population, habitat]}

outcomes:
  class: {classes: [poisonous, edible]}

learn:
  network: value-units
  examples: {file: data/mushrooms.csv, name: name}
  hidden: 4
