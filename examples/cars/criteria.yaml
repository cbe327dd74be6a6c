# The 113 cars of Främling and Graillot's paper. Run examples/download.py first.
# Ranges are the table's minima and maxima.
title: Choosing a car
alternatives: {file: data/cars.csv, name: Car model}

criteria:
  price:
    column: Price
    unit: FF
    range: [90900, 298100]
    better: lower
    terms:
      low: [90900, 90900, 150000, 170000]
      moderate: [150000, 170000, 200000, 220000]
      high: [200000, 220000, 298100, 298100]
  power: {column: Power, label: maximum power, unit: hp, range: [90, 230], better: higher}
  transmission: {column: Transmission, levels: [automatic, manual], better: higher}
  traction: {column: Wheels-drive, levels: [front, rear, four-wheel], better: higher}
  size: {column: Size, range: [8.3, 12.4], better: higher, fixed: true}
  trunk: {column: Trunk size, label: trunk size, unit: l, range: [200, 610], better: higher}
  weight: {column: Weight, unit: kg, range: [1000, 1776], better: lower}
  speed: {column: Top speed, label: top speed, unit: km/h, range: [180, 240], better: higher}
  acceleration: {column: Acceleration, unit: s, range: [27.5, 35.3], better: lower}
  fuel:
    column: Fuel consumption
    label: fuel consumption
    unit: l/100 km
    range: [8, 13.6]
    better: lower
    terms:
      low: [8, 8, 10.2, 10.6]
      moderate: [10.2, 10.6, 11.4, 11.8]
      high: [11.4, 11.8, 13.6, 13.6]
  looks: {column: Aesthetic value, number: plural, range: [2, 5], step: 1, better: higher}
  brand: {column: Brand value, label: brand image, range: [1, 4], step: 1, better: higher, fixed: true}
  equipment: {column: Equipment, range: [23, 83], better: higher}

concepts:
  performance: {parts: [power, weight, speed, acceleration]}
  drivetrain: {parts: [transmission, traction]}
  space: {parts: [size, trunk]}
  appeal: {parts: [looks, brand, equipment]}

outcomes:
  score: {column: Rating, range: [0, 100]}
