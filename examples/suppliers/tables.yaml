# Which suppliers may a school canteen buy from? The suppliers and the rules are invented.
title: Canteen suppliers
alternatives: suppliers.csv

criteria:
  hygiene: {label: hygiene inspection, levels: [failed, passed, commended], better: higher}
  traceability: {levels: [missing, partial, complete], better: higher}
  refrigeration: {levels: [absent, basic, monitored], better: higher}
  late:
    label: share of late deliveries
    unit: "%"
    range: [0, 50]
    better: lower
    terms: {rare: [0, 5], occasional: [5, 15], frequent: [15, 50]}
  distance: {unit: km, range: [0, 500], step: 1, better: lower, fixed: true}
  price: {levels: [low, medium, high], better: lower}

concepts:
  safety:
    label: food safety
    parts: [hygiene, traceability, refrigeration]
    levels: [poor, adequate, strong]
    better: higher
    table:
      - [failed, any, any, poor]
      - [any, missing, any, poor]
      - [any, any, absent, poor]
      - [passed, {from: partial}, basic, adequate]
      - [{from: passed}, partial, {from: basic}, adequate]
      - [commended, complete, {from: basic}, strong]
      - [{from: passed}, complete, monitored, strong]
  delivery:
    parts: [late, distance, refrigeration]
    levels: [unreliable, fair, dependable]
    better: higher
    table:
      - [frequent, any, any, unreliable]
      - [any, "> 100", absent, unreliable]
      - [occasional, "<= 100", any, fair]
      - [occasional, "> 100", {from: basic}, fair]
      - [rare, "> 100", basic, fair]
      - [rare, "<= 100", any, dependable]
      - [rare, any, monitored, dependable]
  supplier:
    parts: [safety, delivery, price]
    levels: [unacceptable, acceptable, good, excellent]
    table: supplier-table.csv
