# Choosing a site for waste disposal. The sites, and every figure about them, are invented.
title: Choosing a waste disposal site
alternatives: {file: sites.csv, name: Site}

criteria:
  soil:
    column: Soil
    categories: [clay, marl, rock, sand]
    curve: {clay: 1, marl: 0.7, rock: 0.35, sand: 0}
    phrases: {poor: lies on ground that would let leaks through}
    fixed: true
  groundwater:
    column: Groundwater depth
    label: groundwater depth
    unit: m
    range: [2, 40]
    better: higher
    curve: {2: 0, 15: 0.7, 40: 1}
    fixed: true
  flooding:
    column: Flood risk
    label: flood risk
    levels: [low, medium, high]
    better: lower
    phrases: {poor: is liable to flood}
  habitat: {column: Habitat loss, label: habitat loss, levels: [slight, moderate, severe], better: lower}
  housing:
    column: Distance to housing
    label: distance to housing
    unit: m
    range: [200, 4000]
    step: 10
    better: higher
    terms: {short: [200, 200, 900, 1300], moderate: [900, 1300, 2300, 2700], long: [2300, 2700, 4000, 4000]}
    phrases: {good: stands well away from housing, poor: stands close to housing}
  neighbours:
    column: People within 3 km
    label: people within 3 km
    number: plural
    range: [0, 6000]
    step: 10
    better: lower
    fixed: true
  villages:
    column: Villages on route
    label: villages on the lorry route
    number: plural
    range: [0, 5]
    step: 1
    better: lower
    descriptors: {3: a bypass is advisable, 4: a bypass is needed, 5: a bypass is needed}
  cost:
    column: Building cost
    label: building cost
    unit: M€
    range: [4, 16]
    better: lower
    terms: {low: [4, 4, 7, 8.5], moderate: [7, 8.5, 11, 13], high: [11, 13, 16, 16]}
    phrases: {good: is cheap to build, poor: is dear to build}
  land: {column: Land price, label: land price, unit: €/m², range: [1, 12], better: lower}
  haul: {column: Haul, label: haul distance, unit: km, range: [5, 60], better: lower, fixed: true}
  rail: {column: Rail link, label: rail link, levels: [none, nearby, on site], better: higher}
  capacity:
    column: Capacity
    unit: years
    range: [8, 40]
    step: 1
    better: higher
    terms: {small: [8, 8, 15, 19], moderate: [15, 19, 27, 31], large: [27, 31, 40, 40]}

concepts:
  water:
    label: water protection
    parts: [soil, groundwater, flooding]
    phrases: {good: protects the water well, poor: puts the water at risk}
  environment: {label: the environment, parts: [water, habitat]}
  nuisance:
    label: living conditions
    number: plural
    parts: [housing, neighbours, villages]
    phrases: {good: would disturb few people, poor: would disturb many people}
  operation: {parts: [haul, rail, capacity]}
  economy: {label: economics, number: plural, parts: [cost, land, operation], phrases: {good: is economical}}

view: [environment, nuisance, economy]

strategies:
  committee: {order: importance, depth: 3, show: importance >= 5%, limit: 4}
  bidder: {order: gain, depth: 1, limit: 4, view: [water, habitat, housing, villages, cost, land, operation]}
  public: {depth: 2, numbers: false}
